"""What each kind of job asks the scheduler for, and which environment it gets."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from docfuse.config.site import Cluster, Resources
from docfuse.workflow.failures import Cause, Failures


@dataclass(frozen=True)
class Requests:
    resources: Resources
    cluster: Cluster
    environments: Path
    """The folder of the environment files."""
    may_retry: bool = True
    failures: dict[tuple[str, ...], Failures] = field(default_factory=dict)
    """Each job's failures so far, by its rule's name and its wildcards."""

    @property
    def on_slurm(self) -> bool:
        """True under `--profile slurm`. The profile sets the variable, and jobs inherit it."""
        return os.environ.get("DOCFUSE_SCHEDULER") == "slurm"

    @property
    def uses_cuda(self) -> bool:
        return self.on_slurm and self.cluster.cuda is not None and self.resources.gpus > 0

    @property
    def threads(self) -> int:
        return self.resources.threads or (4 if self.on_slurm else 1)

    @property
    def training_threads(self) -> int:
        return self.threads * max(self.resources.gpus, 1)

    @property
    def training_retries(self) -> int:
        return self.cluster.training_attempts - 1 if self.on_slurm and self.may_retry else 0

    def environment(self, name: str) -> str:
        """An environment's file. CUDA builds have their own, or a CPU build made earlier would be reused."""
        folder = "cuda" if self.uses_cuda and name not in ("text", "align") else ""
        return str(self.environments / folder / f"{name}.yaml")

    def small(self) -> dict[str, Any]:
        """For rules that run where Snakemake does, since they take seconds."""
        return self._request(2000, 30)

    def data(self) -> dict[str, Any]:
        return self._request(4000, 720)

    def inference(self, minutes: int) -> dict[str, Any]:
        return self._request(self.resources.memory_mb, minutes, min(self.resources.gpus, 1))

    def training(self) -> dict[str, Any]:
        each, gpus = self.resources.memory_mb, self.resources.gpus
        return self._request(max(each, min(each * gpus, self.cluster.max_memory_mb)), self.resources.minutes, gpus)

    def most(self, cause: Cause) -> int:
        """The most minutes or megabytes that a retry may ask for, after running out of them."""
        return self.resources.minutes if cause is Cause.TIME else self.cluster.max_memory_mb

    def _doubling(self, first: int, cause: Cause) -> Callable[..., int]:
        """A resource that doubles each time that the job runs out of it."""

        def amount(wildcards: Iterable[str], rulename: str) -> int:
            failures = self.failures.get((rulename, *wildcards), Failures())
            return max(first, min(first * 2 ** failures.causes.count(cause), self.most(cause)))

        return amount

    def _request(self, memory_mb: int, minutes: int, gpus: int = 0) -> dict[str, Any]:
        cluster = self.cluster
        request: dict[str, Any] = {
            "mem_mb": self._doubling(memory_mb, Cause.MEMORY),
            "runtime": self._doubling(min(minutes, self.resources.minutes), Cause.TIME),
        }
        if not self.on_slurm:
            return request | {"gpu": gpus} if gpus else request
        request |= {
            "slurm_account": cluster.account,
            "slurm_partition": cluster.gpu_partition if gpus else cluster.cpu_partition,
        }
        if gpus and cluster.gpu_flag == "gres":
            request["gres"] = ":".join(filter(None, ["gpu", cluster.gpu_model, str(gpus)]))
        elif gpus:
            request |= {"gpu": gpus, "gpu_model": cluster.gpu_model}
        if gpus:
            request |= {"nodes": 1, **cluster.gpu_resources}  # or SLURM may spread the GPUs over machines
        return {name: value for name, value in request.items() if value is not None}
