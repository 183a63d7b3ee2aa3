"""Count the sentences of a test set that a training corpus holds too."""

from docfuse.corpus.documents import load_documents
from docfuse.files import write_json
from docfuse.testsets.exclusion import overlap
from docfuse.testsets.passages import load_passages
from docfuse.workflow.plan.jobs import OverlapJob


def run(job: OverlapJob) -> None:
    references = [line for passage in load_passages(job.testset) for line in passage.reference]
    targets = (segment[-1] for document in load_documents(job.corpus) for segment in document)
    write_json(job.output, {"found": overlap(references, targets), "sentences": len(references)})
