"""Generate the planted corpus."""

from pathlib import Path

from docfuse.corpus.planted.generator import FILES, Planted, generate
from docfuse.workflow.plan import Job, TaskPlan


class GenerateJob(Job):
    sizes: Planted

    def run(self) -> None:
        generate(self.sizes, self.output)


def plan_planted(plan: TaskPlan) -> Path:
    assert plan.task.planted
    folder = plan.path(plan.layout.planted)
    return plan.graph.add(GenerateJob(output=folder, sizes=plan.task.planted), [folder / name for name in FILES])
