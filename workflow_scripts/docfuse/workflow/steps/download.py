"""Supply a source's files: download them, or generate the planted corpus."""

import os
import sys
from pathlib import Path
from typing import TypeVar

from docfuse.corpus.planted.generator import Planted, generate
from docfuse.sources.records import Download, File, Generated, Named, Source
from docfuse.workflow.plan import NOT_SUPPLIED, Job, TaskPlan, Unavailable

S = TypeVar("S", bound=Source)


class DownloadJob(Job):
    """Fetch one file from the mirror or its URL."""

    download: Download
    entry: str | None = None
    """The file's name in the config's `data`."""

    incidental = ("download", "entry")  # the output's path names the content

    def run(self) -> None:
        from docfuse.sources.download import fetch

        # The mirror is no part of the record: where a verified file comes from changes no result.
        mirror = os.environ.get("DOCFUSE_MIRROR")
        origin = fetch(self.download, self.output, Path(mirror) if mirror else None, self.entry)
        print(f"{self.download.file_name} from {origin}", file=sys.stderr)


def with_local_files(plan: TaskPlan, source: S) -> S:
    """The source with a path in place of each file that must be downloaded or generated."""
    return source.model_copy(update={"files": {role: _local(plan, file) for role, file in source.files.items()}})


def _local(plan: TaskPlan, file: File) -> Path:
    if isinstance(file, Named):
        entry = plan.config.data[file.data]
        if not (entry.path or entry.url):
            raise Unavailable(NOT_SUPPLIED)
        return entry.path or _plan_download(plan, Download(**entry.model_dump(exclude={"path"})), file.data)
    if isinstance(file, Download):
        return _plan_download(plan, file)
    if isinstance(file, Generated):
        assert plan.task.planted
        folder = plan.layout.planted_cohesion if plan.task.planted.cohesion else plan.layout.planted
        job = GenerateJob(output=plan.path(folder), sizes=plan.task.planted)
        return plan.graph.add(job, [job.output / name for name in job.sizes.files]) / file.generated
    return file


def _plan_download(plan: TaskPlan, download: Download, entry: str | None = None) -> Path:
    output = plan.path(plan.layout.download, key=download.key, file=download.file_name)
    return plan.graph.add(DownloadJob(output=output, download=download, entry=entry))


class GenerateJob(Job):
    """Generate the planted corpus."""

    sizes: Planted

    def run(self) -> None:
        generate(self.sizes, self.output)
