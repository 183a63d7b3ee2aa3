"""Memory for the large arrays of a search."""

import math
import mmap
from contextlib import suppress

import torch
from torch import Tensor

_LARGE = 2**24  # bytes; below this, rounding up to huge pages would waste a noticeable share


def allocate(*shape: int, like: Tensor) -> Tensor:
    """The same as `like.new_empty`, but a large array on a CPU gets huge pages, which speed up scattered reads."""
    size = math.prod(shape) * like.element_size()
    if not like.is_cpu or size < _LARGE or not hasattr(mmap, "MADV_HUGEPAGE"):
        return like.new_empty(shape)
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):  # the system may have no huge pages
        pages.madvise(mmap.MADV_HUGEPAGE)
    return torch.frombuffer(pages, dtype=like.dtype).view(shape)


class Room:
    """A reusable buffer for a large result. Allocating it afresh at each step would page it in each time."""

    def __init__(self) -> None:
        self._values = torch.empty(0)

    def take(self, rows: int, columns: int) -> Tensor:
        """Return a matrix in the buffer, which is valid until the next call."""
        if len(self._values) < rows * columns:
            self._values = allocate(rows * columns * 5 // 4, like=self._values)
        return self._values[: rows * columns].view(rows, columns)
