"""The jobs of an experiment, by what they write."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from docfuse.experiment.jobs import Job, Scoring
from docfuse.files import fingerprint

NOT_APPLICABLE, NOT_SUPPLIED, METRIC_OFF = "not applicable", "data not supplied", "metric off"


class Unavailable(Exception):
    """Something cannot be planned; the cells that need it show the reason."""


class Graph:
    def __init__(self) -> None:
        self.jobs: dict[Path, Job] = {}
        self._lineages: dict[Path, str] = {}

    def add(self, job: Job, also_writes: Iterable[Path] = ()) -> Path:
        """Register a job after those that it reads from, and return its output."""
        if job.output not in self.jobs:
            lineage = fingerprint([job.model_dump_json(), [self._lineages.get(path) for path in job.inputs()]])
            if isinstance(job, Scoring):
                job = job.model_copy(update={"lineage": lineage})
            for path in (job.output, *also_writes):
                self.jobs[path], self._lineages[path] = job, lineage
        return job.output

    def lineage(self, path: Path) -> str:
        return self._lineages[path]

    def ancestors(self, paths: Iterable[Path]) -> Iterator[Job]:
        """Every job that the paths need, once."""
        waiting, seen = list(paths), set()
        while waiting:
            if (job := self.jobs.get(waiting.pop())) and job.output not in seen:
                seen.add(job.output)
                waiting += job.inputs()
                yield job
