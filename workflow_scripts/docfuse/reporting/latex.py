"""Writes a table as LaTeX floats that go into a paper as they are."""

from collections.abc import Iterator, Sequence
from itertools import groupby, product
from pathlib import Path

import pandas as pd

from docfuse.reporting.escaping import latex_text
from docfuse.reporting.table import Entry, Table
from docfuse.reporting.writers import row_frame

_ARROWS = {"↑": r"$^\uparrow$", "↓": r"$^\downarrow$", "": ""}
_PAGE_LINES = 42
"""The most lines of scores that leave room on a page for the caption and the notes."""
_PACKAGES = r"% Needs \usepackage{booktabs,graphicx}; some accented letters also \usepackage[T1]{fontenc}"
# pandas writes only the tabular. It cannot shrink a wide table to the page, nor put notes below it.
_FLOAT = (Path(__file__).parent / "templates" / "table.tex").read_text()


def table_latex(table: Table) -> str:
    """The float `tab:NAME`, and as many more as a table needs that is too large for a page. LaTeX numbers them."""
    if not table.rows:
        return f"% {latex_text(table.subject)}: this table has no rows.\n"
    columns, left_out = _filled_columns(table)
    height = _PAGE_LINES // (2 if table.is_wide and any(entry.interval for entry in table.entries) else 1)
    pages = [range(len(table.rows))[start : start + height] for start in range(0, len(table.rows), height)]
    label, caption = f"tab:{table.name}", latex_text(table.subject)
    first, *others = (_tabular(table, rows, part) for part, rows in product(table.parts(columns), pages))
    floats = [_FLOAT % (caption, label, first, r"\quad ".join(map(latex_text, [*table.notes, *left_out])))]
    for number, tabular in enumerate(others, 2):
        notes = rf"The notes of Table~\ref{{{label}}} apply."
        floats.append(_FLOAT % (f"{caption}, continued", f"{label}:{number}", tabular, notes))
    return "\n".join([_PACKAGES, *floats])


def _filled_columns(table: Table) -> tuple[list[int], list[str]]:
    """The columns in which any score can be had, and a note on the others. If no column has a score, all are kept."""
    columns = list(zip(*table.rows, strict=True))
    filled = [place for place, column in enumerate(columns) if any(entry.cell.scores for entry in column)]
    names: dict[str, list[str]] = {}
    for place, column in enumerate(columns):
        if filled and place not in filled:
            reason = " or ".join(dict.fromkeys(entry.text for entry in column))
            names.setdefault(reason, []).append(" ".join(table.columns[place]))
    return filled, [f"Left out ({reason}): {', '.join(own)}." for reason, own in names.items()]


def _tabular(table: Table, rows: range, columns: Sequence[int]) -> str:
    names = row_frame(table, latex_text)
    lines = []
    for number in rows:
        values, intervals = zip(*(_markup(table.rows[number][place]) for place in columns), strict=True)
        if table.is_wide and any(intervals):
            below = (interval and rf"\raisebox{{.6ex}}{interval}" for interval in intervals)  # nearer to their own row
            lines += [[*names.iloc[number], *values], [*[""] * names.shape[1], *below]]
        else:
            lines.append([*names.iloc[number], *(" ".join(pair) for pair in zip(values, intervals, strict=True))])
    metrics = [_stacked(table, *table.columns[place][2].rsplit(" ", 1)) for place in columns]
    styler = pd.DataFrame(lines, columns=[*names, *metrics]).style.hide(axis="index")
    tabular = styler.to_latex(column_format="r" + "l" * (len(lines[0]) - 1), hrules=True).rstrip()
    spans, rules = zip(*_spans(table, columns, names.shape[1] + 1), strict=True)
    header = "& " * names.shape[1] + " & ".join(spans) + r" \\ " + "".join(rules)
    return tabular.replace("\\toprule\n", f"\\toprule\n{header}\n", 1)


def _spans(table: Table, columns: Sequence[int], start: int) -> Iterator[tuple[str, str]]:
    """For each test set, a header that spans its columns and the rule below that. pandas draws no such rules."""
    for names, group in groupby(table.columns[place][:2] for place in columns):
        end = start + len(list(group))
        yield (
            rf"\multicolumn{{{end - start}}}{{l}}{{{_stacked(table, *names)}}}",
            rf"\cmidrule(lr){{{start}-{end - 1}}}",
        )
        start = end


def _stacked(table: Table, *words: str) -> str:
    """A header. In a wide table its parts stand above each other."""
    parts = [latex_text(word) for word in words if word]
    if table.is_wide and len(parts) > 1:
        return r"\begin{tabular}[b]{@{}l@{}}" + r"\\".join(parts) + r"\end{tabular}"
    return " ".join(parts)


def _markup(entry: Entry) -> tuple[str, str]:
    """The entry's value with its arrow and spread, and its interval."""
    if entry.result.value is None:
        return rf"{{\scriptsize {latex_text(entry.text)}}}", ""
    value = rf"\phantom{{{'0' * entry.padding}}}" if entry.padding else ""
    value += (rf"\textbf{{{entry.text}}}" if entry.best else entry.text) + _ARROWS[entry.mark]
    value += entry.spread and rf"\,$\pm$\,{entry.spread}"
    return value, entry.interval and rf"{{\scriptsize {entry.interval}}}"
