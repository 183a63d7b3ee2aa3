"""Generate the planted corpus."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.corpus.planted.generator import FILES, Planted, generate
from docfuse.workflow.plan.job import Job

if TYPE_CHECKING:
    from docfuse.workflow.plan.task import TaskPlan


class GenerateJob(Job):
    sizes: Planted

    def run(self) -> None:
        generate(self.sizes, self.output)


def plan_planted(plan: TaskPlan) -> Path:
    assert plan.task.planted
    folder = plan.path(plan.layout.planted)
    return plan.graph.add(GenerateJob(output=folder, sizes=plan.task.planted), [folder / name for name in FILES])
