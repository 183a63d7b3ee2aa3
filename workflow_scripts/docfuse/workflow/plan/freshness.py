"""Which results on disk still stand.

File times alone would not do. After scratch is purged, rebuilding one corpus would rerun all that was ever made
from it; and Snakemake keeps no record of a job that ends while Snakemake is not running.
"""

import math
from functools import cache
from pathlib import Path

from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.jobs import Job
from docfuse.workflow.plan.stamps import stamp_time


def files_of(path: Path) -> list[Path]:
    """A user's folder counts by its files, whose changes a folder's own time does not show."""
    if path.is_dir():
        return sorted(file for file in path.iterdir() if not file.name.startswith("."))
    return [path]


class Freshness:
    """A view of the disk as it is when first asked. Jobs are named by their outputs."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._finished, self._horizon = cache(self._find_finished), cache(self._find_horizon)

    def is_outdated(self, job: Job) -> bool:
        """Something of it is on disk, but from other settings, or no longer whole."""
        return self._finished(job.output) is None and any(path.exists() for path in self.graph.outputs[job.output])

    def is_settled(self, job: Job) -> bool:
        """It is finished, and nothing that it was made from has changed since, whatever was purged or rebuilt."""
        finished = self._finished(job.output)
        return finished is not None and self._horizon(job.output) <= finished

    def _find_finished(self, output: Path) -> float | None:
        job = self.graph.jobs[output]
        if job.is_check or not all(path.exists() for path in self.graph.outputs[output]):
            return None
        return stamp_time(job) if job.stamp else output.stat().st_mtime

    def _find_horizon(self, output: Path) -> float:
        """The time of the last change that reaches a job."""
        return max(map(self._changed, self.graph.jobs[output].inputs()), default=0)

    def _changed(self, path: Path) -> float:
        if (maker := self.graph.jobs.get(path)) is None:
            return max((file.stat().st_mtime for file in files_of(path) if file.exists()), default=math.inf)
        if self.graph.layout.is_replaceable(path):
            return self._horizon(maker.output)  # made again from the same, it is the same
        return (self.is_settled(maker) and self._finished(maker.output)) or math.inf
