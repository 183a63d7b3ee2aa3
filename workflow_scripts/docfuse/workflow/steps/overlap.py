"""Count the sentences of a test set that a training corpus holds too."""

from pathlib import Path

from docfuse.corpus.documents import load_documents
from docfuse.files import write_json
from docfuse.testsets.exclusion import overlap
from docfuse.testsets.passages import load_passages
from docfuse.workflow.plan import Job, TaskPlan
from docfuse.workflow.steps.testset import plan_testset


class OverlapJob(Job):
    testset: Path
    corpus: Path

    def run(self) -> None:
        references = [line for passage in load_passages(self.testset) for line in passage.reference]
        targets = (segment[-1] for document in load_documents(self.corpus) for segment in document)
        write_json(self.output, {"found": overlap(references, targets), "sentences": len(references)})


def plan_overlap(plan: TaskPlan, testset: str, corpus: Path) -> Path:
    output = plan.path(plan.layout.overlap, corpus=corpus.stem, testset=testset)
    return plan.graph.add(OverlapJob(output=output, testset=plan_testset(plan, testset), corpus=corpus))
