"""What a table asks for: the heading of each row, and the score files behind each cell."""

from pathlib import Path

from docfuse.records import Record


class Heading(Record):
    """A row as it is shown, and listed in scores.tsv."""

    parallel: str
    mono: str
    system: str
    label: str


class Cell(Record):
    row: Heading
    task: str
    testset: str
    metric: str
    synthetic: bool
    scores: list[Path] = []
    """One for each seed."""
    baseline: str = ""
    baseline_scores: list[Path] = []
    missing: str = ""
    """Why it has no scores."""
