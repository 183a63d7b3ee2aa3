"""Builds a table from its cells: formats the numbers, marks the best of each column and adds the notes."""

import re
from collections.abc import Iterator, Sequence

from docfuse.metrics.registry import METRICS
from docfuse.metrics.significance import LEAST_DOCUMENTS, RESAMPLES
from docfuse.records import Record
from docfuse.reporting.cells import Cell
from docfuse.reporting.results import UNDEFINED, Result, ScoreLoader, result_of

SIGNIFICANCE = 0.05


class Entry(Record):
    cell: Cell
    result: Result
    best: bool

    def number(self, value: float) -> str:
        return f"{value:.{METRICS[self.cell.metric].decimals}f}"

    @property
    def text(self) -> str:
        return self.result.missing if self.result.value is None else self.number(self.result.value)

    @property
    def spread(self) -> str:
        return "" if self.result.spread is None else self.number(self.result.spread)

    @property
    def interval(self) -> str:
        return f"[{', '.join(map(self.number, self.result.interval))}]" if self.result.interval else ""

    @property
    def mark(self) -> str:
        """An arrow if the result differs significantly from the baseline's, and otherwise nothing."""
        if self.result.p_value is None or self.result.p_value >= SIGNIFICANCE or not self.result.difference:
            return ""
        return "↑" if self.result.difference > 0 else "↓"


class Table(Record):
    name: str
    title: str
    rows: list[list[Entry]]
    notes: list[str]

    @property
    def entries(self) -> list[Entry]:
        return [entry for row in self.rows for entry in row]

    @property
    def caption(self) -> str:
        number = re.fullmatch(r"table(\d+)", self.name)
        synthetic = any(entry.cell.synthetic for entry in self.entries)
        return (f"Table {number[1]}: " if number else "") + self.title + (" (synthetic data)" if synthetic else "")

    @property
    def columns(self) -> list[tuple[str, str]]:
        """The two headers of each column: its task and test set, and its metric."""
        cells = [entry.cell for entry in self.rows[0]] if self.rows else []
        return [(f"{cell.task} {cell.testset}".removesuffix(" -"), METRICS[cell.metric].label) for cell in cells]


def build_table(
    name: str, title: str, cells: Sequence[Sequence[Cell]], notes: Sequence[str], load: ScoreLoader
) -> Table:
    """`cells` holds a list for each row. Notes that explain the intervals and arrows are put before `notes`."""
    columns = [_column(column, load) for column in zip(*cells, strict=True)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    explanations = _error_notes([entry for row in rows for entry in row])
    return Table(name=name, title=title, rows=rows, notes=list(dict.fromkeys([*explanations, *notes])))


def _column(cells: Sequence[Cell], load: ScoreLoader) -> list[Entry]:
    """Values are compared after rounding, so every entry that prints the same as the best is marked too."""
    metric, results = METRICS[cells[0].metric], [result_of(cell, load) for cell in cells]
    shown = [None if result.value is None else round(result.value, metric.decimals) for result in results]
    values = [value for value in shown if value is not None]
    best = (max if metric.best == "max" else min)(values) if metric.best and len(values) > 1 else None
    return [
        Entry(cell=cell, result=result, best=best is not None and value == best)
        for cell, result, value in zip(cells, results, shown, strict=True)
    ]


def _error_notes(entries: Sequence[Entry]) -> Iterator[str]:
    if any(entry.interval for entry in entries):
        yield f"Brackets: 95% interval from {RESAMPLES} bootstrap draws of whole documents or challenge items."
    for entry in entries:
        if entry.result.unit not in ("", "documents"):
            where = f"{entry.cell.task}, {entry.cell.testset}"
            yield f"{where}: fewer than {LEAST_DOCUMENTS} documents, so {entry.result.unit} are drawn instead."
    if baselines := ", ".join(sorted({entry.result.baseline for entry in entries} - {""})):
        which = "the baseline" if baselines == "baseline" else f"its own baseline ({baselines}; see the TSV)"
        yield (
            f"Arrows: above or below {which} at p < {SIGNIFICANCE}, by a paired bootstrap test that is not "
            "corrected for multiple comparisons."
        )
    if any(entry.spread for entry in entries):
        yield "Several seeds: mean and standard deviation. Intervals and tests cover the test set's sampling only."
    if any(entry.result.missing == UNDEFINED for entry in entries):
        yield "Undefined: there is nothing that the metric counts, or a time was not recorded."
