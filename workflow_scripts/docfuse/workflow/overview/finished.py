"""Finds the results of an experiment that are finished and up to date."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TypeVar

from docfuse.files import read_json, write_text
from docfuse.metrics.score import Score
from docfuse.paper.claims import Measure
from docfuse.paper.tables import FIGURE
from docfuse.reporting.results import TaskResults, result_of
from docfuse.workflow.plan import Job, TaskPlan, Unavailable, summary_of
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.plan.scores import scores_of
from docfuse.workflow.steps import job_text, run_job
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

    def _remedy(self, task: TaskPlan, systems: Sequence[str], measures: Sequence[Measure]) -> str:
        """The targets that make what is missing to compare the first system with the others, or why none can."""
        planned, reasons = {}, []
        for system in systems:
            try:
                planned[system] = [scores_of(task, system, *measure) for measure in measures]
            except Unavailable as reason:
                reasons.append(str(reason))
        if systems[0] in planned and len(planned) > 1:
            by_measure = zip(*planned.values(), strict=True)
            missing = ([path for paths in own for path in paths if not self.score(path)] for own in by_measure)
            if targets := dict.fromkeys(self._target(paths) for paths in missing if paths):
                return f"target: {' '.join(targets)}"
        return " or ".join(dict.fromkeys(reasons))

    def _target(self, scores: list[Path]) -> str:
        """The smallest table that has all these scores, or else their files, which are targets too."""
        tables = [name for name, own in self._table_scores.items() if own.issuperset(scores)]
        return min(tables, key=lambda name: len(self._table_scores[name]), default=" ".join(map(str, scores)))

    @cached_property
    def _table_scores(self) -> dict[str, set[Path]]:
        return {name: set(self.plan.graph.jobs[self.plan.targets[name][0]].inputs()) for name in self.plan.tables}

    def of_task(self, task: TaskPlan) -> TaskResults:
        grid = task.path(task.layout.scales, system="lm_static")
        systems = (name for name, system in self.plan.systems.items() if system.context.strategy != "reference")
        outputs = {name: task.path(task.layout.translation, system=name, testset="test") for name in systems}
        return TaskResults(
            name=task.name,
            synthetic=task.task.planted is not None,
            scores=partial(self._scores, task),
            remedy=partial(self._remedy, task),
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


def refresh_report(plan: Plan) -> None:
    """Write report.html again if a table, the figure or a score has been finished or outdated since it was written.

    The report shows those without waiting for them, so they are not its inputs, and Snakemake would not rerun it.
    """
    report, finished = Path(plan.layout.report), Finished(plan)
    if not report.exists() or not all(map(finished.has, (job := plan.graph.jobs[report]).inputs())):
        return
    shown = {plan.targets[name][0] for name in (*plan.tables, FIGURE)} | {p for c in plan.cells for p in c.scores}
    written = report.stat().st_mtime
    # A newer result that is finished is missing from the report, and an older one that is outdated may be in it.
    if any(path.exists() and (path.stat().st_mtime > written) == finished.has(path) for path in shown):
        run_job(job_text(job))
