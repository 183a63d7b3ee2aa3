"""Writes scores and tables as TSV, Markdown and LaTeX, with pandas."""

import csv
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from docfuse.reporting.cells import Cell
from docfuse.reporting.escaping import latex_text, markdown_text, spreadsheet_text
from docfuse.reporting.results import Result
from docfuse.reporting.table import Entry, Table

COLUMNS = [
    *("task", "parallel", "mono", "system", "testset", "metric", "value"),
    *("low", "high", "baseline", "p_value", "seeds", "spread", "resampled", "signature", "data", "note"),
]
_ARROWS = {"↑": r"$^\uparrow$", "↓": r"$^\downarrow$", "": ""}
# pandas writes only the tabular. It cannot shrink a wide table to the page, nor put notes below it.
_LATEX_FLOAT = (Path(__file__).parent / "templates" / "table.tex").read_text()


def score_frame(results: Iterable[tuple[Cell, Result]]) -> pd.DataFrame:
    """The scores in long form: one line for each cell, with the columns of scores.tsv."""
    lines = []
    for cell, result in results:
        error = (*(result.interval or (None, None)), result.baseline, result.p_value, result.seeds, result.spread)
        origin = (result.unit, result.signature, "synthetic" if cell.synthetic else "real", result.missing)
        lines.append((*cell.key, result.value, *error, *origin))
    return pd.DataFrame(lines, columns=COLUMNS)


def tsv(frame: pd.DataFrame) -> str:
    """Numbers get at most four decimals. No field is quoted, so that `cut` and `awk` can read the file."""
    safe = frame.map(lambda value: spreadsheet_text(value) if isinstance(value, str) else value)
    return safe.to_csv(sep="\t", index=False, quoting=csv.QUOTE_NONE, float_format=_four_decimals)


def _four_decimals(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def markdown(frame: pd.DataFrame) -> str:
    """The fields must be Markdown already. Without `disable_numparse`, tabulate would rewrite "1.0" as "1"."""
    return frame.to_markdown(index=False, disable_numparse=True)


def _shown(table: Table, escape: Callable[[str], str], markup: Callable[[Entry], str]) -> pd.DataFrame:
    """The table as a reader sees it. Each column has two headers: the task and test set, and the metric."""
    headers = [("", "parallel"), ("", "mono"), ("", "system"), *table.columns]
    lines = [[*map(escape, row[0].cell.row.shown), *map(markup, row)] for row in table.rows]
    return pd.DataFrame(lines, columns=pd.MultiIndex.from_tuples([tuple(map(escape, pair)) for pair in headers]))


def table_tsv(table: Table) -> str:
    return tsv(score_frame((entry.cell, entry.result) for entry in table.entries))


def table_markdown(table: Table) -> str:
    def markup(entry: Entry) -> str:
        value = f"**{entry.text}**" if entry.best else entry.text
        return " ".join(filter(None, [value + entry.mark, entry.spread and f"± {entry.spread}", entry.interval]))

    frame = _shown(table, markdown_text, markup)
    frame.columns = [" ".join(pair).strip() for pair in frame.columns]
    notes = [f"- {markdown_text(note)}" for note in table.notes]
    return "\n".join([f"**{markdown_text(table.caption)}**", "", markdown(frame), "", *notes, ""])


def table_latex(table: Table) -> str:
    """A float for \\input. It needs the packages booktabs and graphicx."""

    def markup(entry: Entry) -> str:
        value = (rf"\textbf{{{entry.text}}}" if entry.best else entry.text) + _ARROWS[entry.mark]
        spread = entry.spread and rf"$\pm$ {entry.spread}"
        return " ".join(filter(None, [value, spread, entry.interval and rf"{{\scriptsize {entry.interval}}}"]))

    # DataFrame.to_latex would leave out a header that repeats its neighbour, so this goes through the Styler.
    styler = _shown(table, latex_text, markup).style.hide(axis="index")
    tabular = styler.to_latex(column_format="lll" + "r" * len(table.columns), hrules=True, sparse_columns=False)
    return _LATEX_FLOAT % (latex_text(table.caption), tabular.rstrip(), latex_text(" ".join(table.notes)))
