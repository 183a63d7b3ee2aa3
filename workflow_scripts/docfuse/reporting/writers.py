"""Writes scores and tables as TSV and Markdown, with pandas."""

import csv
from collections.abc import Callable, Iterable

import pandas as pd

from docfuse.reporting.cells import Cell
from docfuse.reporting.escaping import markdown_text, spreadsheet_text
from docfuse.reporting.results import Result
from docfuse.reporting.table import Entry, Table

COLUMNS = [
    *("task", "parallel", "mono", "system", "testset", "metric", "value"),
    *("low", "high", "baseline", "p_value", "seeds", "spread", "resampled", "signature", "data", "note"),
    *("id", "label"),
]


def score_frame(results: Iterable[tuple[Cell, Result]]) -> pd.DataFrame:
    """The scores in long form: one line for each cell, with the columns of scores.tsv."""
    lines = []
    for cell, result in results:
        error = (*(result.interval or (None, None)), result.baseline, result.p_value, result.seeds, result.spread)
        origin = (result.unit, result.signature, "synthetic" if cell.synthetic else "real", result.missing)
        lines.append((*cell.key, result.value, *error, *origin, cell.row.id, cell.row.label))
    frame = pd.DataFrame(lines, columns=COLUMNS)
    # Tables give some systems several names. Only the first keeps the bare id, so that `baseline` names one line.
    repeats = frame.groupby(["task", "id", "testset", "metric"]).cumcount()
    return frame.assign(id=[f"{name}#{n + 1}" if n else name for name, n in zip(frame.id, repeats, strict=True)])


def tsv(frame: pd.DataFrame) -> str:
    """Numbers get at most four decimals. No field is quoted, so that `cut` and `awk` can read the file."""
    safe = frame.map(lambda value: spreadsheet_text(value) if isinstance(value, str) else value)
    return safe.to_csv(sep="\t", index=False, quoting=csv.QUOTE_NONE, float_format=_four_decimals)


def _four_decimals(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def markdown(frame: pd.DataFrame) -> str:
    """The fields must be Markdown already. Without `disable_numparse`, tabulate would rewrite "1.0" as "1"."""
    return frame.to_markdown(index=False, disable_numparse=True)


def table_tsv(table: Table) -> str:
    return tsv(score_frame((entry.cell, entry.result) for entry in table.entries))


def row_frame(table: Table, escape: Callable[[str], str]) -> pd.DataFrame:
    """The columns before the scores: each row's number, its label, its data and its baseline."""
    labels = [row[0].cell.row.label for row in table.rows]
    columns = {"#": [str(number) for number in range(1, len(labels) + 1)], "system": labels, **table.descriptions}
    return pd.DataFrame({escape(header): list(map(escape, values)) for header, values in columns.items()})


def table_markdown(table: Table) -> str:
    def markup(entry: Entry) -> str:
        value = f"**{entry.text}**" if entry.best else entry.text
        return " ".join(filter(None, [value + entry.mark, entry.spread and f"± {entry.spread}", entry.interval]))

    headers = [markdown_text(" ".join(column)) for column in table.columns]
    scores = pd.DataFrame([list(map(markup, row)) for row in table.rows], columns=headers)
    frame = pd.concat([row_frame(table, markdown_text), scores], axis="columns")
    notes = [f"- {markdown_text(note)}" for note in table.notes]
    return "\n".join([f"**{markdown_text(table.caption)}**", "", markdown(frame), "", *notes, ""])
