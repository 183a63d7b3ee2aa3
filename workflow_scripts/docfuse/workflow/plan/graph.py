"""The jobs of an experiment, by what they write."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from docfuse.files import fingerprint
from docfuse.workflow.layout import Layout
from docfuse.workflow.plan.jobs import Job

NOT_APPLICABLE, NOT_SUPPLIED, METRIC_OFF = "not applicable", "data not supplied", "metric off"


class Unavailable(Exception):
    """Something cannot be planned; the cells that need it show the reason."""


class Graph:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.jobs: dict[Path, Job] = {}
        self.outputs: dict[Path, Sequence[Path]] = {}
        """What each job's rule declares, by the job's `output`."""

    def add(self, job: Job, outputs: Sequence[Path] = (), same_as: Job | None = None) -> Path:
        """Register a job after those that it reads from, and return its output.

        `same_as` is the one job that would give the same result, so that the number of shards reruns nothing.
        """
        if job.output not in self.jobs:
            meaning = same_as or job
            inputs = [self.jobs[path].lineage for path in meaning.inputs() if path in self.jobs]
            lineage = fingerprint([meaning.model_dump_json(exclude=set(meaning.incidental)), inputs])
            job = job.model_copy(update={"lineage": lineage, "stamp": self.layout.stamp(job.output)})
            self.outputs[job.output] = outputs or [job.output]
            self.jobs.update(dict.fromkeys([job.output, *outputs], job))
        return job.output

    def lineage(self, path: Path) -> str:
        return self.jobs[path].lineage

    def ancestors(self, paths: Iterable[Path], is_done: Callable[[Job], bool] = lambda job: False) -> Iterator[Job]:
        """Every job that the paths need, once. One that is done is left out, and needs nothing."""
        waiting, seen = list(paths), set()
        while waiting:
            if (job := self.jobs.get(waiting.pop())) and job.output not in seen and not is_done(job):
                seen.add(job.output)
                waiting += job.inputs()
                yield job
