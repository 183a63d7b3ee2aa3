"""Decode one shard of one round of a grid search."""

from pathlib import Path

from docfuse.testsets.passages import load_passages
from docfuse.tuning.grid import GridSearch
from docfuse.tuning.sheet import Block
from docfuse.workflow.plan.jobs import GridPlan, GridShardJob, TuneJob


def run(job: GridShardJob) -> None:
    search = open_search(job, job.grid)
    search.run_shard(job.round, job.shard).save(job.output)
    search.forget()


def open_search(job: GridShardJob | TuneJob, plan: GridPlan) -> GridSearch:
    """With what the job's earlier shards have decoded."""

    def progress(message: str) -> None:
        print(f"{job.output}: {message}", flush=True)

    search = GridSearch(job.models, plan, load_passages(plan.valid), Path(job.journals), progress=progress)
    search.add(map(Block.load, job.shards))
    return search
