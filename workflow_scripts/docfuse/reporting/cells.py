"""The plan of a table: the heading of each row, and the score files behind each cell.

The fields of these records are part of a table's lineage, so changing them makes finished tables outdated.
"""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from docfuse.records import Record


class Heading(Record):
    """The names of a row. A table shows `label`."""

    id: str
    """The system's name in a config, by which other rows name it as their baseline."""
    parallel: str
    mono: str
    system: str
    """The paper's name for it, which is unique only together with `parallel` and `mono`."""
    label: str


class Cell(Record):
    row: Heading
    task: str
    testset: str
    metric: str
    synthetic: bool
    scores: list[Path] = []
    """The score files, one for each seed."""
    baseline: str = ""
    baseline_scores: list[Path] = []
    missing: str = ""
    """The reason why the cell has no score files, if it has none."""

    @property
    def key(self) -> tuple[str, ...]:
        """The first six columns of scores.tsv, which identify the cell."""
        return self.task, self.row.parallel, self.row.mono, self.row.system, self.testset, self.metric


def rows_named(numbers: Iterable[int]) -> str:
    """How a note names the rows that it is about. Three or more in a run are written as a range."""
    ordered, names = sorted(set(numbers)), []
    for _, run in groupby(enumerate(ordered), key=lambda pair: pair[1] - pair[0]):
        own = [str(number) for _, number in run]
        names += [f"{own[0]}–{own[-1]}"] if len(own) > 2 else own
    return ("Rows " if len(ordered) > 1 else "Row ") + ", ".join(names)
