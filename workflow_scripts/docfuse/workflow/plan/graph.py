"""The jobs of an experiment, looked up by the files that they write."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from pydantic_core import to_json

from docfuse.files import fingerprint
from docfuse.workflow.layout import Layout
from docfuse.workflow.plan.job import Job
from docfuse.workflow.plan.released import as_released

NOT_APPLICABLE, NOT_SUPPLIED, METRIC_OFF = "not applicable", "data not supplied", "metric off"


class Unavailable(Exception):
    """Raised when a job cannot be planned. The table cells that need the job show the reason."""


class Graph:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.jobs: dict[Path, Job] = {}
        self.outputs: dict[Path, Sequence[Path]] = {}
        """What each job's rule declares, by the job's `output`."""
        self._inputs = cache(lambda output: self.jobs[output].inputs())

    def add(self, job: Job, outputs: Sequence[Path] = (), same_as: Job | None = None) -> Path:
        """Register a job after those that it reads from, and return its output.

        A job that joins shards passes the unsharded job as `same_as` and takes its lineage. So another number of
        shards reruns nothing.
        """
        if job.output not in self.jobs:
            lineage = self._lineage_of(same_as or job)
            job = job.model_copy(update={"lineage": lineage, "stamp": self.layout.stamp(job.output)})
            self.outputs[job.output] = outputs or [job.output]
            self.jobs.update(dict.fromkeys([job.output, *outputs], job))
        return job.output

    def _lineage_of(self, job: Job) -> str:
        """A fingerprint of the job's identity, and of its inputs' lineages in the order in which that names them."""
        identity = to_json(as_released(job.identity()))
        made = [path for path in job.inputs() if path in self.jobs]
        made.sort(key=lambda path: identity.find(to_json(str(path))))
        return fingerprint([identity.decode(), [self.jobs[path].lineage for path in made]])

    def lineage(self, path: Path) -> str:
        return self.jobs[path].lineage

    def ancestors(self, paths: Iterable[Path], is_done: Callable[[Job], bool] | None = None) -> Iterator[Job]:
        """Every job that the paths need, once each. The search does not go past a job that `is_done`."""
        waiting, seen = list(paths), set()
        while waiting:
            if (job := self.jobs.get(waiting.pop())) and job.output not in seen and not (is_done and is_done(job)):
                seen.add(job.output)
                waiting += self._inputs(job.output)
                yield job
