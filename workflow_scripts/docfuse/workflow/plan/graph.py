"""The jobs of an experiment, looked up by the files that they write."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from pydantic_core import to_json

from docfuse.files import fingerprint
from docfuse.workflow.layout import Layout
from docfuse.workflow.plan.contents import Selection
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
        self.makers: dict[Path, list[Path]] = {}
        """The outputs of the jobs that make each job's inputs."""
        self.readings: dict[Path, frozenset[tuple[Path, Selection]]] = {}
        """The user's files that each job's result comes from, each after the output of the job that reads them."""

    def add(self, job: Job, outputs: Sequence[Path] = (), same_as: Job | None = None) -> Path:
        """Register a job after those that it reads from, and return its output.

        A job that joins shards passes the unsharded job as `same_as` and takes its lineage. So another number of
        shards reruns nothing.
        """
        if job.output not in self.jobs:
            inputs = job.inputs()
            lineage = self._lineage_of(same_as, same_as.inputs()) if same_as else self._lineage_of(job, inputs)
            filled = {"lineage": lineage, "stamp": self.layout.stamp(job.output), **self._trace(job, inputs)}
            job = job.model_copy(update=filled)
            self.outputs[job.output] = outputs or [job.output]
            self.jobs.update(dict.fromkeys([job.output, *outputs], job))
        return job.output

    def _trace(self, job: Job, inputs: list[Path]) -> dict[str, object]:
        """Note which jobs and which of the user's files the job comes from, and return the fields that tell it so."""
        makers = list(dict.fromkeys(self.jobs[path].output for path in inputs if path in self.jobs))
        given = [path for path in inputs if path not in self.jobs]
        own, earlier = job.selections(given) if given else [], [maker for maker in makers if self.readings[maker]]
        self.makers[job.output] = makers
        self.readings[job.output] = frozenset((job.output, files) for files in own).union(
            *(self.readings[maker] for maker in earlier)
        )
        return {"users_files": own, "inherits": [self.jobs[maker].stamp for maker in earlier]}

    def _lineage_of(self, job: Job, inputs: list[Path]) -> str:
        """A fingerprint of the job's identity, and of its inputs' lineages in the order in which that names them."""
        identity = to_json(as_released(job.identity()))
        made = [path for path in inputs if path in self.jobs]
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
                waiting += self.makers[job.output]
                yield job
