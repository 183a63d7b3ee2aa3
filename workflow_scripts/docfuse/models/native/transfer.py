"""Copying NumPy arrays to a device without waiting for it, and back with one wait."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

Layout = Mapping[str, tuple[torch.dtype, tuple[int, ...]]]
"""The type and the shape of each array, by name."""

_ALIGNMENT = 64  # bytes


def upload(values: np.ndarray, device: torch.device) -> Tensor:
    """Return the values on the device. On a CPU the tensor shares their memory."""
    tensor = torch.from_numpy(np.ascontiguousarray(values))
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


class Parcel:
    """Arrays that have a fixed place both on the host and on the device, and cross between them in one copy."""

    def __init__(self, layout: Layout, device: torch.device) -> None:
        spans, end = {}, 0
        for name, (dtype, shape) in layout.items():
            start = end + -end % _ALIGNMENT
            end = start + math.prod(shape) * dtype.itemsize
            spans[name] = slice(start, end)
        self._host = torch.empty(end, dtype=torch.uint8, pin_memory=device.type == "cuda")
        self._host.numpy().fill(0)
        self._device = torch.empty(end, dtype=torch.uint8, device=device)

        def parts(whole: Tensor) -> dict[str, Tensor]:
            return {name: whole[spans[name]].view(dtype).view(shape) for name, (dtype, shape) in layout.items()}

        self.host = {name: part.numpy() for name, part in parts(self._host).items()}
        self.device = parts(self._device)

    def send(self) -> None:
        """Start the copy to the device. The host's arrays must not change until the host has waited for the device."""
        self._device.copy_(self._host, non_blocking=True)

    def fetch(self) -> None:
        """Wait for the device, and copy its arrays to the host."""
        self._host.copy_(self._device, non_blocking=False)
