"""Store as a score the time that it took to build a system's models and scales."""

from pathlib import Path

from docfuse.metrics.score import Score
from docfuse.workflow.plan import Job, SystemPlan
from docfuse.workflow.plan.stamps import read_stamp
from docfuse.workflow.steps.testset import TestsetJob


class CostJob(Job):
    results: list[Path]
    stamps: list[str]
    """The stamps of the jobs that made those results, other than the jobs that the baseline needs too."""

    def run(self) -> None:
        times = [stamp.seconds if (stamp := read_stamp(Path(path))) else None for path in self.stamps]
        minutes = None if None in times else sum(filter(None, times)) / 60
        Score(value=minutes, lineage=self.lineage).save(self.output)


def plan_cost(system: SystemPlan, output: Path, results: list[Path]) -> Path:
    shared = {job.output for job in system.graph.ancestors([system.plan.model("tm", system.seeds)])}
    own = system.graph.ancestors(results, lambda job: job.output in shared)
    stamps = sorted(job.stamp for job in own if job.stamp and not isinstance(job, TestsetJob))
    return system.graph.add(CostJob(output=output, results=results, stamps=stamps))
