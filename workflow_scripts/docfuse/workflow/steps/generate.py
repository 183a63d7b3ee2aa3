"""Generate the planted corpus."""

from docfuse.corpus.planted.generator import generate
from docfuse.workflow.plan.jobs import GenerateJob


def run(job: GenerateJob) -> None:
    generate(job.sizes, job.output)
