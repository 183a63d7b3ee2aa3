"""The figures that Petrick et al. (2023) print, to be shown beside ours where the task is theirs."""

import csv
from functools import cache
from pathlib import Path

from docfuse.config.schema import Task
from docfuse.reporting.cells import Cell
from docfuse.sources.records import Named

# The entries of the paper's config that hold each task's parallel data and test set. The e-Commerce data is private.
_DATA = {
    "news": {"news_commentary", "wmt18"},
    "subtitles": {"opensubtitles_parallel"},
    "ted": {"iwslt17", "iwslt17_test"},
}


def is_the_papers(name: str, task: Task) -> bool:
    sources = [*task.parallel, *filter(None, [task.testsets.get("test")])]
    files = [file for source in sources for file in source.files.values()]
    return {file.data if isinstance(file, Named) else None for file in files} == _DATA.get(name)


@cache
def _printed() -> dict[tuple[str, ...], float]:
    with Path(__file__).with_name("paper_results.tsv").open(encoding="utf-8") as stream:
        _, *rows = csv.reader(stream, delimiter="\t")
    return {(f"table{number}", *key): float(value) for number, *key, value in rows}


def printed(table: str, cell: Cell) -> float | None:
    return _printed().get(
        (table, cell.task, cell.row.parallel, cell.row.mono, cell.row.system, cell.testset, cell.metric)
    )
