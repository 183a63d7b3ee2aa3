"""The record of a table. `tables.yaml` holds the built-in ones, and a config adds more under `own_tables`."""

from typing import Any

from pydantic import Field, field_validator

from docfuse.records import Record

FIGURE, FIGURE_SYSTEM, BEFORE_AFTER = "figure1", "lm_learned", "before_after"
CORPUS_ROWS = {"corpus_parallel": "parallel", "corpus_mono": "mono"}
"""Table 10's rows describe a corpus instead of a system."""


class Row(Record):
    """A system as one table shows it. A key that is left out comes from the system's record."""

    system: str
    name: str | None = None
    """Its name in scores.tsv; the paper gives some systems several."""
    label: str | None = None
    parallel: str | None = None
    mono: str | None = None


class Column(Record):
    testset: str
    metric: str
    against: str | None = None
    """Test each system against itself on this test set, which has the same items, instead of against its baseline."""
    task: str | None = None
    """Show the column only for this task, after the other columns. The task need not be in the config's `tasks`."""


class TableRecord(Record):
    title: str
    rows: list[Row] = Field(min_length=1)
    """A bare name stands for `{system: name}`."""
    columns: list[Column] = Field(min_length=1)
    """`test:bleu` stands for `{testset: test, metric: bleu}`."""
    first_task_only: bool = False
    """The paper runs its analyses on News alone."""
    built_with: str | None = None
    """Another table, whose target then builds this one too."""

    @field_validator("rows", mode="before")
    @classmethod
    def _expand_rows(cls, rows: Any) -> Any:
        return [{"system": row} if isinstance(row, str) else row for row in rows] if isinstance(rows, list) else rows

    @field_validator("columns", mode="before")
    @classmethod
    def _expand_columns(cls, columns: Any) -> Any:
        def expand(text: str) -> dict[str, str]:
            return dict(zip(("testset", "metric"), text.split(":", 1), strict=False))

        return [expand(c) if isinstance(c, str) else c for c in columns] if isinstance(columns, list) else columns
