"""The plan of a table: the heading of each row, and the score files behind each cell.

The fields of these records are part of a table's lineage, so changing them makes finished tables outdated.
"""

from pathlib import Path

from docfuse.records import Record


class Heading(Record):
    """The names of a row. scores.tsv lists `system`, and a table shows `label` in its place."""

    parallel: str
    mono: str
    system: str
    label: str

    @property
    def shown(self) -> tuple[str, str, str]:
        return self.parallel, self.mono, self.label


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
