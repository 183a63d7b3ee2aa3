"""The figures that Petrick et al. (2023) print. The report shows them beside ours if a task has the paper's data."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path

from docfuse.sources.records import Named, Source

# The entries of the paper's config that hold each task's parallel data and test set. The e-Commerce data is private.
_DATA = {
    "news": {"news_commentary", "wmt18"},
    "subtitles": {"opensubtitles_parallel"},
    "ted": {"iwslt17", "iwslt17_test"},
}


def has_papers_data(task: str, parallel: Sequence[Source], testsets: Mapping[str, Source | None]) -> bool:
    """True if a task's parallel data and its `test` set are those of the paper's task with the same name."""
    files = [file for source in (*parallel, testsets.get("test")) if source for file in source.files.values()]
    return {file.data if isinstance(file, Named) else None for file in files} == _DATA.get(task)


def published_scores() -> dict[tuple[str, tuple[str, ...]], float]:
    """Each printed figure, by its table's name and its (task, parallel, mono, system, test set, metric)."""
    with Path(__file__).with_name("paper_results.tsv").open(encoding="utf-8") as stream:
        _, *lines = csv.reader(stream, delimiter="\t")
    return {(f"table{number}", tuple(key)): float(value) for number, *key, value in lines}
