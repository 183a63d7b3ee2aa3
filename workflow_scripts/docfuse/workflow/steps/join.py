"""Join back-translated shards, in their order, into synthetic documents."""

from dataclasses import asdict

from docfuse.corpus.documents import load_documents, write_documents
from docfuse.files import read_json, write_json
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.jobs import JoinJob


def run(job: JoinJob) -> None:
    size = write_documents(job.output, (document for path in job.shards for document in load_documents(path)))
    minutes = sum(read_json(summary_of(path))["minutes"] for path in job.shards)
    write_json(summary_of(job.output), {"minutes": minutes, **asdict(size)})
