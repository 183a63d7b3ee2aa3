"""Choosing the device, CPU or GPU, that models run on."""

import os
import re

import torch

from docfuse.errors import UserError


def choose_device(name: str = "auto") -> torch.device:
    """Return the named device. `auto` is a GPU if torch sees one, and otherwise the CPU."""
    if name == "auto":
        # The workflow sets this in a job that was given a GPU, where falling back would waste the allocation.
        if os.environ.get("DOCFUSE_NEEDS_GPU") and not torch.cuda.is_available():
            raise UserError(
                f"this job asked for a GPU, but torch {torch.__version__} (CUDA {torch.version.cuda}) sees none; "
                "check `gpu_partition`, `gpu_flag` and `cuda` in slurm/site.yaml, or set `cuda: null` to use CPUs"
            )
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d{1,2})?", name):
        raise UserError(f"unknown device '{name}'; use auto, cpu, cuda or cuda:N")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise UserError(f"torch sees no GPU {name}; use --device cpu, or install a CUDA build of torch")
    return device
