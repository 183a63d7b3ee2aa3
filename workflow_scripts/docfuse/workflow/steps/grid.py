"""Decode one shard of one round of a grid search."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.corpus.shards import Shard
from docfuse.models.locations import Models
from docfuse.search.settings import TENTHS
from docfuse.testsets.passages import load_passages
from docfuse.tuning.choices import GridPlan
from docfuse.workflow.plan import Job, SystemPlan

if TYPE_CHECKING:
    from docfuse.tuning.grid import GridSearch
    from docfuse.workflow.steps.tune import TuneJob


class GridShardJob(Job):
    models: Models
    grid: GridPlan
    round: int
    shard: Shard
    shards: list[Path]
    """The shards of the earlier rounds."""
    journals: str

    version = 2

    def run(self) -> None:
        search = open_search(self, self.grid)
        search.run_shard(self.round, self.shard).save(self.output)
        search.forget()


def open_search(job: GridShardJob | TuneJob, plan: GridPlan) -> GridSearch:
    """A grid search that knows what the job's earlier shards have decoded."""
    from docfuse.methods.running import Translator
    from docfuse.tuning.grid import GridSearch
    from docfuse.tuning.sheet import Block

    def progress(message: str) -> None:
        print(f"{job.output}: {message}", flush=True)

    passages = load_passages(plan.valid)
    search = GridSearch(job.models, plan, passages, Path(job.journals), progress=progress, translator=Translator)
    search.add(map(Block.load, job.shards))
    return search


def plan_grid_shards(system: SystemPlan, models: Models, grid: GridPlan) -> list[Path]:
    """No shards for a grid that is small enough for the tuning job to decode it itself."""
    count, paths = system.config.tuning.shards, list[Path]()
    if grid.metric != "bleu" or count == 1 or grid.points <= len(TENTHS):
        return paths
    for number in range(grid.rounds):
        earlier = list(paths)
        for shard in Shard.all(count):
            name = f"round{number + 1}.{shard}" if grid.rounds > 1 else str(shard)
            job = GridShardJob(
                output=system.path(system.layout.grid_shard, shard=name),
                models=models,
                grid=grid,
                round=number,
                shard=shard,
                shards=earlier,
                journals=str(system.path(system.layout.grid_journal, shard=name)),
            )
            paths.append(system.graph.add(job))
    return paths
