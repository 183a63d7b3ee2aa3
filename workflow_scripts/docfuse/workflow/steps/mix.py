"""Mix authentic and synthetic data."""

from docfuse.corpus.documents import write_documents
from docfuse.corpus.mixing import mix
from docfuse.files import workspace
from docfuse.workflow.plan.jobs import MixJob


def run(job: MixJob) -> None:
    with workspace(job.output) as folder:
        parts = (job.authentic, job.authentic_as, job.synthetic, job.synthetic_as)
        write_documents(job.output, mix(*parts, job.seed, folder))
