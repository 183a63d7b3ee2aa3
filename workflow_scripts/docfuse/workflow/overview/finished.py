"""Finds the results of an experiment that are finished and up to date."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from docfuse.files import read_json, write_text
from docfuse.metrics.score import Score
from docfuse.reporting.results import TaskResults, result_of
from docfuse.workflow.plan import Job, TaskPlan, Unavailable, summary_of
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.plan.scores import scores_of
from docfuse.workflow.steps.train import TrainJob

J = TypeVar("J", bound=Job)


class Finished:
    """The results on disk, without those that were made with other settings or from older data."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self._freshness = plan, Freshness(plan.graph)
        self.score = cache(self._load)
        """Returns the score at a path, or None if it is not finished."""

    def _load(self, path: Path) -> Score | None:
        score = Score.load(path) if self.has(path) else None
        return score if score and score.lineage == self.plan.graph.lineage(path) else None

    def has(self, path: Path) -> bool:
        return path.exists() and (job := self.plan.graph.jobs.get(path)) is not None and self._freshness.is_settled(job)

    def jobs(self, kind: type[J]) -> Iterator[J]:
        graph = self.plan.graph
        planned = [(graph.jobs[output], files) for output, files in graph.outputs.items()]
        return (job for job, files in planned if isinstance(job, kind) and self.has(files[0]))

    def _scores(self, task: TaskPlan, system: str, testset: str, metric: str) -> list[Score]:
        with suppress(Unavailable):
            return list(filter(None, map(self.score, scores_of(task, system, testset, metric))))
        return []

    def of_task(self, task: TaskPlan) -> TaskResults:
        grid = task.path(task.layout.scales, system="lm_static")
        systems = (name for name, system in self.plan.systems.items() if system.context.strategy != "reference")
        outputs = {name: task.path(task.layout.translation, system=name, testset="test") for name in systems}
        return TaskResults(
            name=task.name,
            synthetic=task.task.planted is not None,
            scores=partial(self._scores, task),
            grid=grid if self.has(grid) else None,
            minutes={name: read_json(summary_of(path))["minutes"] for name, path in outputs.items() if self.has(path)},
            models=[job.output for job in self.jobs(TrainJob) if job.output.parents[1].name == task.name],
        )


def gather_scores(plan: Plan) -> None:
    """Rewrite scores.tsv with every score that is finished."""
    from docfuse.reporting.writers import score_frame, tsv  # imported here so that planning does not load pandas

    finished = Finished(plan)
    scores = score_frame((cell, result_of(cell, finished.score)) for cell in plan.cells)
    write_text(Path(plan.layout.scores), tsv(scores[scores.seeds > 0]))
