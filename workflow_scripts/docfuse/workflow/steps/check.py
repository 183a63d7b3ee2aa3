"""Note an environment's packages, and on a compute node whether its torch can use a GPU."""

import platform
from importlib.metadata import distributions

from docfuse.files import write_json
from docfuse.workflow.plan.jobs import CheckJob


def run(job: CheckJob) -> None:
    packages = sorted((str(found.metadata["Name"]), found.version) for found in distributions())
    write_json(job.output, _devices() if job.gpu else {"python": platform.python_version(), **dict(packages)})


def _devices() -> dict[str, object]:
    import torch

    from docfuse.models.device import choose_device

    device = choose_device()
    # A build without kernels for this GPU still lists it, so something must be computed.
    ones = torch.ones(8, 8, device=device, dtype=torch.half if device.type == "cuda" else torch.float)
    (ones @ ones).sum().item()
    names = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    return {"torch": torch.__version__, "cuda": torch.version.cuda, "gpus": names}
