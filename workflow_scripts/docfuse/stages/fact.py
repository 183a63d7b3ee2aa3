"""Store as a score a figure that earlier steps noted: a time, a size or a scale."""

from docfuse.experiment.jobs import FactJob
from docfuse.files import read_json
from docfuse.metrics.score import Score


def run(job: FactJob) -> None:
    Score(value=sum(read_json(path)[job.key] for path in job.summaries), lineage=job.lineage).save(job.output)
