"""Decode one shard of a grid search."""

import time

from docfuse.experiment.jobs import GridShardJob
from docfuse.files import write_json
from docfuse.models.ensemble import load_ensemble
from docfuse.tuning.grid import search_shard


def run(job: GridShardJob) -> None:
    models = load_ensemble(**dict(job.models))
    start = time.perf_counter()
    statistics = search_shard(models, job.grid, job.shard, str(job.output))
    write_json(job.output, {"minutes": (time.perf_counter() - start) / 60, "statistics": statistics.tolist()})
