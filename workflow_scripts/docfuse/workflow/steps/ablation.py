"""A sample of a test set's sentences, with true, shuffled, fixed or no context."""

from docfuse.corpus.documents import sample
from docfuse.errors import UserError
from docfuse.testsets.passages import as_items, load_passages, under_condition, write_passages
from docfuse.workflow.plan.jobs import AblationJob


def run(job: AblationJob) -> None:
    if not (items := sample(as_items(load_passages(job.testset), job.context), job.items, seed=1)):
        raise UserError(f"no sentence of {job.testset} has context; name another set as `ablation.testset`")
    write_passages(job.output, under_condition(items, job.condition))
