"""Which results on disk still stand.

File times alone would not do. After scratch is purged, rebuilding one corpus would rerun all that was ever made
from it; and Snakemake keeps no record of a job that ends while Snakemake is not running.
"""

import math
from functools import cache
from pathlib import Path

from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.job import Job
from docfuse.workflow.plan.stamps import stamp_time


def files_of(path: Path) -> list[Path]:
    """The files that stand for an input. A folder's own time does not change when a file in it is edited."""
    if path.is_dir():
        return sorted(file for file in path.iterdir() if not file.name.startswith("."))
    return [path]


class Freshness:
    """Tells which jobs are finished. It looks at each file once, and remembers what it saw."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._finished, self._last_change = cache(self._find_finished), cache(self._find_last_change)

    def is_outdated(self, job: Job) -> bool:
        """True if the job has output on disk that is incomplete or was made with other settings."""
        return self._finished(job.output) is None and any(path.exists() for path in self.graph.outputs[job.output])

    def is_settled(self, job: Job) -> bool:
        """True if the job is finished and nothing that it was made from has changed since. Purging changes nothing."""
        finished = self._finished(job.output)
        return finished is not None and self._last_change(job.output) <= finished

    def _find_finished(self, output: Path) -> float | None:
        job = self.graph.jobs[output]
        if job.is_check or not all(path.exists() for path in self.graph.outputs[output]):
            return None
        return stamp_time(job) if job.stamp else output.stat().st_mtime

    def _find_last_change(self, output: Path) -> float:
        """The time of the latest change to anything that the job was made from."""
        return max(map(self._changed, self.graph.jobs[output].inputs()), default=0)

    def _changed(self, path: Path) -> float:
        if (maker := self.graph.jobs.get(path)) is None:
            return max((file.stat().st_mtime for file in files_of(path) if file.exists()), default=math.inf)
        if self.graph.layout.is_replaceable(path):
            return self._last_change(maker.output)  # a file that was rebuilt from unchanged inputs has not changed
        return (self.is_settled(maker) and self._finished(maker.output)) or math.inf
