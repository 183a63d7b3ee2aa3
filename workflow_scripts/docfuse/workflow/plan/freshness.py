"""Which results on disk still stand.

File times alone would not do. A user's file can change and keep its date. After scratch is purged, rebuilding one
corpus would rerun all that was ever made from it. And Snakemake keeps no record of a job that ends while it is dead.
"""

import math
from functools import cache
from pathlib import Path

from docfuse.workflow.plan.adoption import Adoption
from docfuse.workflow.plan.contents import content_of
from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.job import Job
from docfuse.workflow.plan.stamps import Stamp, whole_stamp


class Freshness:
    """Tells which jobs are finished. It looks at each file once, and remembers what it saw."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self._adoption, self._content = graph, Adoption(graph), cache(content_of)
        self._stamp, self._finished = cache(self._find_stamp), cache(self._find_finished)
        self._last_change, self._is_orphan = cache(self._find_last_change), cache(self._find_orphan)

    def is_outdated(self, job: Job) -> bool:
        """True if the job has output on disk that is incomplete, or was made with other settings or from other data."""
        if self._finished(job.output) is None:
            return any(path.exists() for path in self.graph.outputs[job.output])
        return not self.is_settled(job) and self._is_orphan(job.output)

    def is_settled(self, job: Job) -> bool:
        """True if the job is finished and nothing that it was made from has changed since. Purging changes nothing."""
        finished = self._finished(job.output)
        return finished is not None and self._last_change(job.output) <= finished

    def survey(self) -> dict[Path, Stamp]:
        """The stamp of each result on disk that was made with today's settings. This adopts all older stamps."""
        outputs = self.graph.outputs if Path(self.graph.layout.stamps).exists() else ()
        return {output: stamp for output in outputs if (stamp := self._stamp(output))}

    def _is_on_disk(self, job: Job) -> bool:
        return not job.is_check and all(path.exists() for path in self.graph.outputs[job.output])

    def _find_stamp(self, output: Path) -> Stamp | None:
        job = self.graph.jobs[output]
        stamp = whole_stamp(job) if job.stamp and self._is_on_disk(job) else None
        if stamp and stamp.origins is None:
            return stamp.model_copy(update={"origins": self._adoption.origins(job)})
        return stamp

    def _find_finished(self, output: Path) -> float | None:
        """When the job finished, if that was with today's settings and the user's files as they are today."""
        if not (job := self.graph.jobs[output]).stamp:
            return output.stat().st_mtime if self._is_on_disk(job) else None
        stamp, readings = self._stamp(output), self.graph.readings[output]
        if stamp and stamp.origins == {files.name: self._content(files) for _, files in readings}:
            return Path(job.stamp).stat().st_mtime
        return None

    def _find_orphan(self, output: Path) -> bool:
        """True if a failed job took away a result that this one was made from, which Snakemake would leave missing."""
        graph = self.graph
        return any(
            self._is_orphan(maker) if graph.layout.is_replaceable(maker) else not Path(graph.jobs[maker].stamp).exists()
            for maker in graph.makers[output]
        )

    def _find_last_change(self, output: Path) -> float:
        """The time of the latest change to any result that the job was made from."""
        return max(map(self._changed, self.graph.makers[output]), default=0)

    def _changed(self, output: Path) -> float:
        if self.graph.layout.is_replaceable(output):
            return self._last_change(output)  # a file that was rebuilt from unchanged inputs has not changed
        return (self.is_settled(self.graph.jobs[output]) and self._finished(output)) or math.inf
