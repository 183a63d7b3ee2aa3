"""Mix authentic and synthetic data."""

from docfuse.corpus.documents import write_documents
from docfuse.corpus.mixing import mix
from docfuse.experiment.jobs import MixJob
from docfuse.files import workspace


def run(job: MixJob) -> None:
    with workspace(job.output) as folder:
        parts = (job.authentic, job.authentic_as, job.synthetic, job.synthetic_as)
        write_documents(job.output, mix(*parts, job.seed, folder))
