"""Builds a table from its cells: formats the numbers, marks the best of each column and adds the notes."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from docfuse.metrics.registry import METRICS
from docfuse.metrics.significance import LEAST_DOCUMENTS, RESAMPLES
from docfuse.records import Record
from docfuse.reporting.cells import Cell, rows_named
from docfuse.reporting.results import NOT_RUN, UNDEFINED, Result, ScoreLoader, result_of

SIGNIFICANCE = 0.05
_PAGE_COLUMNS = 6
"""The most columns of scores that fit across an A4 page."""
_NO_DATA = "-"
_ABBREVIATIONS = {"TM": "translation model", "LM": "language model", "ILM": "internal language model"}


class Entry(Record):
    cell: Cell
    result: Result
    best: bool
    padding: int = 0
    """How many digits fewer it has than the longest value of its column."""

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
    def number(self) -> str | None:
        """What the paper calls it, such as "Table 1"."""
        return f"Table {found[1]}" if (found := re.fullmatch(r"table(\d+)", self.name)) else None

    @property
    def subject(self) -> str:
        return self.title + (" (synthetic data)" if any(entry.cell.synthetic for entry in self.entries) else "")

    @property
    def caption(self) -> str:
        return ": ".join(filter(None, [self.number, self.subject]))

    @property
    def columns(self) -> list[tuple[str, str, str]]:
        """The headers of each column of scores: its task, its test set if it has one, and its metric."""
        cells = [entry.cell for entry in self.rows[0]] if self.rows else []
        return [(cell.task, "" if cell.testset == "-" else cell.testset, METRICS[cell.metric].label) for cell in cells]

    @property
    def descriptions(self) -> dict[str, list[str]]:
        """The columns between the rows' labels and their scores, by header. One that would be empty is left out."""
        headings = [row[0].cell.row for row in self.rows]
        numbers = {heading.id: str(number) for number, heading in reversed(list(enumerate(headings, 1)))}
        baselines = ([numbers[e.cell.baseline] for e in row if e.cell.baseline in numbers] for row in self.rows)
        columns = {
            "parallel": [heading.parallel for heading in headings],
            "mono": [heading.mono for heading in headings],
            "vs.": [next(iter(own), _NO_DATA) for own in baselines],
        }
        return {header: values for header, values in columns.items() if set(values) - {_NO_DATA}}

    @property
    def is_wide(self) -> bool:
        """True if a page has no room for each interval beside its value."""
        return len(self.columns) > 3

    def parts(self, columns: Sequence[int] | None = None) -> list[list[int]]:
        """Cut the columns into groups that each fit across a page, where possible between two tasks."""
        parts: list[list[int]] = [[]]
        tasks = [task for task, _, _ in self.columns]
        for _, group in groupby(columns or range(len(tasks)), key=tasks.__getitem__):
            own = list(group)
            size = math.ceil(len(own) / math.ceil(len(own) / _PAGE_COLUMNS))
            for start in range(0, len(own), size):
                if len(parts[-1]) + len(piece := own[start : start + size]) > _PAGE_COLUMNS:
                    parts.append([])
                parts[-1] += piece
        return parts


def build_table(
    name: str, title: str, cells: Sequence[Sequence[Cell]], notes: Sequence[str], load: ScoreLoader
) -> Table:
    """`cells` holds a list for each row. Notes on how to read the table are put around `notes`."""
    columns = [_column(column, load) for column in zip(*cells, strict=True)]
    table = Table(name=name, title=title, rows=[list(row) for row in zip(*columns, strict=True)], notes=[])
    notes = [*_legend(table), *_test_notes(table), *_gaps(table), *notes]
    words = re.findall(r"\w+", " ".join([title, *(row[0].cell.row.label for row in table.rows), *notes]))
    if meanings := [f"{short}: {meaning}" for short, meaning in _ABBREVIATIONS.items() if short in words]:
        notes.append("; ".join(meanings) + ".")
    return table.model_copy(update={"notes": list(dict.fromkeys(notes))})


def _column(cells: Sequence[Cell], load: ScoreLoader) -> list[Entry]:
    """Values are compared after rounding, so every entry that prints the same as the best is marked too."""
    metric, results = METRICS[cells[0].metric], [result_of(cell, load) for cell in cells]
    shown = [None if result.value is None else round(result.value, metric.decimals) for result in results]
    values = [value for value in shown if value is not None]
    best = (max if metric.best == "max" else min)(values) if metric.best and len(values) > 1 else None
    digits = [0 if value is None else len(str(int(abs(value)))) for value in shown]
    return [
        Entry(cell=cell, result=result, best=best is not None and value == best, padding=own and max(digits) - own)
        for cell, result, value, own in zip(cells, results, shown, digits, strict=True)
    ]


def _legend(table: Table) -> Iterator[str]:
    entries = table.entries
    if table.descriptions.keys() & {"parallel", "mono"}:
        yield "Parallel, mono: the parallel and the monolingual training data, as sentences (sent) or documents (doc)."
    if any(entry.best for entry in entries):
        yield "Bold: the best value of its column."
    if any(entry.interval for entry in entries):
        yield f"Brackets: 95% interval from {RESAMPLES} bootstrap draws of whole documents or challenge items."
    for entry in entries:
        if entry.result.unit not in ("", "documents"):
            where = f"{entry.cell.task}, {entry.cell.testset}"
            yield f"{where}: fewer than {LEAST_DOCUMENTS} documents, so {entry.result.unit} are drawn instead."
    if any(entry.spread for entry in entries):
        yield "Several seeds: mean ± standard deviation. Intervals and tests cover the test set's sampling only."


def _test_notes(table: Table) -> Iterator[str]:
    """Say what each arrow compares with: another row, or in some columns the same row on another test set."""
    ids = {entry.cell.row.id for entry in table.entries}
    others = {e.cell.testset: e.cell.baseline for e in table.entries if e.cell.baseline not in {"", *ids}}
    rivals = ["the row whose number stands under “vs.”"] if "vs." in table.descriptions else []
    for baseline in dict.fromkeys(others.values()):
        rivals.append(f"{baseline} in the columns of {', '.join(name for name in others if others[name] == baseline)}")
    if rivals:
        yield (
            f"Arrows: a score is above or below {', or '.join(rivals)}, at p < {SIGNIFICANCE} by a paired bootstrap "
            "test that is not corrected for multiple comparisons."
        )


def _gaps(table: Table) -> Iterator[str]:
    """Say what is missing, and how to get it."""
    numbered = enumerate(table.rows, 1)
    if some := [n for n, row in numbered if any(0 < e.result.seeds < len(e.cell.scores) for e in row)]:
        yield f"{rows_named(some)}: only some of the seeds have finished. The target “{table.name}” runs the others."
    if any(entry.result.missing == NOT_RUN for entry in table.entries):
        yield f"Not run: the target “{table.name}” fills these cells."
    if any(entry.result.missing == UNDEFINED for entry in table.entries):
        yield "Undefined: there is nothing that the metric counts, or a time was not recorded."
