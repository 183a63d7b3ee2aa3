"""A table ready to be shown: formatted entries, the best of each column marked, and its notes."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from docfuse.files import read_json
from docfuse.metrics.registry import METRICS
from docfuse.metrics.score import Score
from docfuse.metrics.significance import LEAST_DOCUMENTS, RESAMPLES
from docfuse.records import Record
from docfuse.reporting.cells import Cell
from docfuse.reporting.results import UNDEFINED, Result, result_of
from docfuse.workflow.plan.jobs import TableJob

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
        """An arrow for a significant difference from the baseline."""
        if self.result.p_value is None or self.result.p_value >= SIGNIFICANCE or not self.result.difference:
            return ""
        return "↑" if self.result.difference > 0 else "↓"


class Table(Record):
    name: str
    title: str
    rows: list[list[Entry]]
    notes: list[str]

    @property
    def caption(self) -> str:
        number = re.fullmatch(r"table(\d+)", self.name)
        synthetic = any(entry.cell.synthetic for row in self.rows for entry in row)
        return (f"Table {number[1]}: " if number else "") + self.title + (" (synthetic data)" if synthetic else "")

    @property
    def columns(self) -> list[tuple[str, str]]:
        """For each column its task and test set, and its metric."""
        cells = [entry.cell for entry in self.rows[0]] if self.rows else []
        return [(f"{cell.task} {cell.testset}".removesuffix(" -"), METRICS[cell.metric].label) for cell in cells]


def build_table(job: TableJob, load: Callable[[Path], Score | None] = Score.load) -> Table:
    """`load` gives None for a score that is not finished."""
    columns = [_column(cells, load) for cells in zip(*job.rows, strict=True)]
    rows = [list(row) for row in zip(*columns, strict=True)]
    notes = dict.fromkeys([*_error_notes(rows), *job.notes, *_overlap_notes(job)])
    return Table(name=job.output.name, title=job.title, rows=rows, notes=list(notes))


def _column(cells: Sequence[Cell], load: Callable[[Path], Score | None]) -> list[Entry]:
    """Values that print alike are best alike."""
    metric, results = METRICS[cells[0].metric], [result_of(cell, load) for cell in cells]
    shown = [None if result.value is None else round(result.value, metric.decimals) for result in results]
    values = [value for value in shown if value is not None]
    best = (max if metric.best == "max" else min)(values) if metric.best and len(values) > 1 else None
    return [
        Entry(cell=cell, result=result, best=best is not None and value == best)
        for cell, result, value in zip(cells, results, shown, strict=True)
    ]


def _overlap_notes(job: TableJob) -> Iterator[str]:
    for (task, testset, corpus), path in zip(job.overlaps, job.overlap_counts, strict=True):
        if path.exists() and (counts := read_json(path))["found"]:
            data = "parallel" if corpus == "parallel" else "monolingual"
            yield f"{task}, {testset}: {counts['found']} of {counts['sentences']} references occur in the {data} data."


def _error_notes(rows: Sequence[Sequence[Entry]]) -> Iterator[str]:
    entries = [entry for row in rows for entry in row]
    if any(entry.interval for entry in entries):
        yield f"Brackets: 95% interval from {RESAMPLES} bootstrap draws of whole documents or challenge items."
    for entry in entries:
        if entry.result.unit not in ("", "documents"):
            where = f"{entry.cell.task}, {entry.cell.testset}"
            yield f"{where}: fewer than {LEAST_DOCUMENTS} documents, so {entry.result.unit} are drawn instead."
    baselines = sorted({entry.result.baseline for entry in entries} - {""})
    if baselines:
        which = (
            "the baseline" if baselines == ["baseline"] else f"its own baseline ({', '.join(baselines)}; see the TSV)"
        )
        yield (
            f"Arrows: above or below {which} at p < {SIGNIFICANCE}, by a paired bootstrap test that is not "
            "corrected for multiple comparisons."
        )
    if any(entry.spread for entry in entries):
        yield "Several seeds: mean and standard deviation. Intervals and tests cover the test set's sampling only."
    if any(entry.result.missing == UNDEFINED for entry in entries):
        yield "Undefined: there is nothing that the metric counts, or a time was not recorded."
