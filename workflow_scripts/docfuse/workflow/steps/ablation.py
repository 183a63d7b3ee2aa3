"""Draw a sample of a test set's sentences, and give them true, shuffled, fixed or no context."""

from pathlib import Path

from docfuse.corpus.documents import sample
from docfuse.errors import UserError
from docfuse.testsets.passages import Condition, as_items, load_passages, under_condition, write_passages
from docfuse.workflow.plan import Job, TaskPlan


class AblationJob(Job):
    testset: Path
    condition: Condition
    items: int
    context: int

    def run(self) -> None:
        if not (items := sample(as_items(load_passages(self.testset), self.context), self.items, seed=1)):
            raise UserError(f"no sentence of {self.testset} has context; name another set as `ablation.testset`")
        write_passages(self.output, under_condition(items, self.condition))


def plan_ablation(plan: TaskPlan, output: Path, testset: Path, condition: Condition) -> Path:
    items, context = plan.config.ablation.items, plan.task.context
    return plan.graph.add(
        AblationJob(output=output, testset=testset, condition=condition, items=items, context=context)
    )
