"""Store as a score the time that it took to build a system's models and scales."""

from pathlib import Path

from docfuse.metrics.score import Score
from docfuse.workflow.plan.jobs import CostJob
from docfuse.workflow.plan.stamps import read_stamp


def run(job: CostJob) -> None:
    times = [stamp.seconds if (stamp := read_stamp(Path(path))) else None for path in job.stamps]
    minutes = None if None in times else sum(filter(None, times)) / 60
    Score(value=minutes, lineage=job.lineage).save(job.output)
