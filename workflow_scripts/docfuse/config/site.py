"""The settings of a machine or cluster. They change no result, and usually come from `slurm/site.yaml`."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt

from docfuse.records import Record


class Resources(Record):
    """What a job that runs a model asks the scheduler for."""

    threads: PositiveInt | None = None
    """By default 4 on SLURM, and 1 elsewhere. Training asks for this many threads, and `memory_mb`, for each GPU."""
    gpus: NonNegativeInt = 1
    """The GPUs of a training job; other jobs ask for one at most. On CPUs, training starts this many processes."""
    memory_mb: PositiveInt = 16_000
    minutes: PositiveInt = 1440
    """The longest that any job asks for. Training asks for all of it, and goes on in another job."""


class Cluster(Record):
    """Used under `--profile slurm` only."""

    account: str | int | None = None
    cpu_partition: str | None = None
    gpu_partition: str | None = None
    gpu_flag: Literal["gpus", "gres"] = "gpus"
    """Whether sbatch gets --gpus=N or --gres=gpu:N."""
    gpu_model: Annotated[str, Field(pattern=r"^[\w.+-]+$", coerce_numbers_to_str=True)] | None = None
    """The kind of GPU as `sinfo -o %G` names it, such as `a100-80gb`."""
    gpu_resources: dict[str, str | int] = {}
    """More resources of Snakemake's SLURM plug-in for GPU jobs, such as `constraint`, `qos` or `slurm_extra`."""
    cuda: Annotated[str, Field(pattern=r"^\d+(\.\d+)?$", coerce_numbers_to_str=True)] | None = "12.4"
    """The CUDA version of the GPU nodes' driver; null for CPU builds of torch."""
    max_memory_mb: PositiveInt = 64_000
    """A job that ran out of memory is retried with twice as much, up to this."""
    training_attempts: PositiveInt = 50
    """How many jobs, and so time limits, one training may take."""


def _expanded(path: Path) -> Path:
    expanded = os.path.expandvars(path.expanduser())
    if "$" in expanded:
        raise ValueError("it names a variable that is not set")
    return Path(expanded).absolute()


Folder = Annotated[Path, AfterValidator(_expanded)]


class Storage(Record):
    """Where files lie. A folder that is not set lies inside the working directory. `~` and `$NAME` are expanded."""

    results: Folder | None = None
    """Models, translations, scores and tables, in a folder for each experiment."""
    scratch: Folder | None = None
    """Cleaned corpora, binarised data, shards and checkpoints; it may be purged."""
    downloads: Folder | None = None
    environments: Folder | None = None
    cache: Folder | None = None
    """The caches of conda, pip and other tools, which would otherwise lie in the home folder."""
