"""Note an environment's packages, and on a compute node whether its torch can use a GPU."""

from __future__ import annotations

import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.files import write_json
from docfuse.workflow.plan import Job

if TYPE_CHECKING:
    from docfuse.workflow.plan.experiment import Plan


class CheckJob(Job):
    gpu: bool

    is_check = True

    def run(self) -> None:
        packages = sorted((str(found.metadata["Name"]), found.version) for found in distributions())
        write_json(self.output, _devices() if self.gpu else {"python": platform.python_version(), **dict(packages)})


def plan_check(plan: Plan, environment: str, gpu: bool) -> Path:
    pattern = plan.layout.gpu if gpu else plan.layout.environment
    return plan.graph.add(CheckJob(output=Path(pattern.format(environment=environment)), gpu=gpu))


def _devices() -> dict[str, object]:
    import torch

    from docfuse.models.device import choose_device

    device = choose_device()
    # A build without kernels for this GPU still lists it, so something must be computed.
    ones = torch.ones(8, 8, device=device, dtype=torch.half if device.type == "cuda" else torch.float)
    (ones @ ones).sum().item()
    names = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    return {"torch": torch.__version__, "cuda": torch.version.cuda, "gpus": names}
