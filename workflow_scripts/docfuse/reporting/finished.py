"""What of an experiment is on disk. A result left from other settings or older data stays out."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from docfuse.metrics.score import Score
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.plan.graph import Unavailable
from docfuse.workflow.plan.jobs import Job
from docfuse.workflow.plan.scores import scores_of

J = TypeVar("J", bound=Job)


class Finished:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.score, self._freshness = cache(self._load), Freshness(plan.graph)

    def _load(self, path: Path) -> Score | None:
        score = Score.load(path) if self.has(path) else None
        return score if score and score.lineage == self.plan.graph.lineage(path) else None

    def scores(self, task: str, system: str, testset: str, metric: str) -> list[Score]:
        """One for each finished seed."""
        with suppress(Unavailable):
            return list(filter(None, map(self.score, scores_of(self.plan.tasks[task], system, testset, metric))))
        return []

    def has(self, path: Path) -> bool:
        return path.exists() and (job := self.plan.graph.jobs.get(path)) is not None and self._freshness.is_settled(job)

    def jobs(self, kind: type[J]) -> Iterator[J]:
        graph = self.plan.graph
        planned = [(graph.jobs[output], files) for output, files in graph.outputs.items()]
        return (job for job, files in planned if isinstance(job, kind) and self.has(files[0]))
