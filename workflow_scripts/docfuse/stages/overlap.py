"""Count the sentences of a test set that a training corpus holds too."""

from docfuse.corpus.documents import load_documents
from docfuse.corpus.exclusion import overlap
from docfuse.corpus.testsets import load_passages
from docfuse.experiment.jobs import OverlapJob
from docfuse.files import write_json


def run(job: OverlapJob) -> None:
    references = [line for passage in load_passages(job.testset) for line in passage.reference]
    targets = (segment[-1] for document in load_documents(job.corpus) for segment in document)
    write_json(job.output, {"found": overlap(references, targets), "sentences": len(references)})
