"""Store as a score a figure that earlier steps noted: a time, a size or a scale."""

from docfuse.files import read_json
from docfuse.metrics.score import Score
from docfuse.workflow.plan.jobs import FactJob


def run(job: FactJob) -> None:
    Score(value=sum(read_json(path)[job.key] for path in job.summaries), lineage=job.lineage).save(job.output)
