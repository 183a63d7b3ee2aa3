"""Mix authentic and synthetic data."""

from docfuse.corpus.documents import write_documents
from docfuse.corpus.mixing import mix
from docfuse.experiment.jobs import MixJob


def run(job: MixJob) -> None:
    write_documents(job.output, mix(job.authentic, job.authentic_as, job.synthetic, job.synthetic_as, job.seed))
