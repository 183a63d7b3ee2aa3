"""Counting what torch is asked to do, on any device. A CPU then tells what a GPU would have to launch and wait for.

An *operation* is one call of a torch operator that computes or copies something, such as `linear`, `topk` or `copy_`.
Views, bare allocations and conversions that change nothing do not count. A GPU runs most operations as one kernel, and
some, such as `topk` and `sort`, as several.

A *wait* is a call that makes the host wait until a GPU has done all its work:
- reading a tensor (`item`, `bool`, `int`, `tolist`, `cpu`, a `copy_` with `non_blocking=False`);
- an operation whose result's shape depends on values (`nonzero`, `unique`, indexing by a mask);
- a blocking copy from the host (`torch.tensor(..., device=...)`, `new_tensor`, `to(device)`, a list as an index).
A copy to or from the device is also an operation, whether it blocks or not. What NumPy does on the host is neither.

An *array* is a matrix of rows by vocabulary that an operation writes, in place or not. A stack of five counts five.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

_ALLOCATIONS = {"empty", "empty_like", "empty_strided", "new_empty"}
_READS = {"item", "tolist", "cpu", "__bool__", "__int__", "__float__", "__index__"}
_SHAPED_BY_VALUES = {"nonzero", "_unique2", "unique_dim", "unique_consecutive", "masked_select", "repeat_interleave"}
_INDEXING = {"index", "index_put", "index_put_"}
_SOME_COLUMNS = {"index_fill_", "index_put_", "scatter_"}  # these write only what their index names


@dataclass
class Counts:
    operations: int = 0
    waits: int = 0
    scores: int = 0
    """How many values were written into arrays of rows by vocabulary."""


@contextmanager
def counting(counts: Counts, subwords: int) -> Iterator[None]:
    """Add to `counts` what torch does inside the block, for a vocabulary of this size."""
    with _Transfers(counts), _Operations(counts, subwords):
        yield


def _tensors(values: object) -> list[Tensor]:
    return [value for value in tree_leaves(values) if isinstance(value, Tensor)]


class _Operations(TorchDispatchMode):
    def __init__(self, counts: Counts, subwords: int) -> None:
        super().__init__()
        self._counts, self._subwords = counts, subwords

    def __torch_dispatch__(self, func: Any, types: object, args: tuple = (), kwargs: dict | None = None) -> object:
        result, name, counts = func(*args, **(kwargs or {})), func.overloadpacket.__name__, self._counts
        inputs, outputs = _tensors((args, kwargs)), _tensors(result)
        known = {each.untyped_storage().data_ptr() for each in inputs}
        is_new = any(each.untyped_storage().data_ptr() not in known for each in outputs)
        # A copy between devices does nothing on a CPU, so `_Transfers` counts those for all devices.
        is_transfer = len({each.device for each in (*inputs, *outputs)}) > 1 or "pin_memory" in name
        if not (is_new or func._schema.is_mutable) or name in _ALLOCATIONS or is_transfer:
            return result
        counts.operations += 1
        by_mask = name in _INDEXING and any(index.dtype == torch.bool for index in _tensors(args[1]))
        counts.waits += by_mask or name in _SHAPED_BY_VALUES
        if name not in _SOME_COLUMNS:
            counts.scores += sum(each.numel() for each in outputs if each.shape[1:][-1:] == (self._subwords,))
        return result


class _Transfers(TorchFunctionMode):
    def __init__(self, counts: Counts) -> None:
        super().__init__()
        self._counts = counts

    def __torch_function__(self, func: Callable, types: object, args: tuple = (), kwargs: dict | None = None) -> object:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        names_device = "device" in kwargs or any(isinstance(each, torch.device) for each in args)
        index = args[1] if name in ("__getitem__", "__setitem__") else ()
        by_list = any(isinstance(each, list) for each in (index if isinstance(index, tuple) else (index,)))
        if (
            name in _READS
            or name == "new_tensor"
            or by_list
            or (name in ("tensor", "as_tensor", "to") and names_device)
        ):
            self._counts.operations += 1
            self._counts.waits += not kwargs.get("non_blocking")
        elif name == "copy_" and "non_blocking" in kwargs:
            self._counts.operations += args[0].device != args[1].device  # `_Operations` counts it on a CPU
            self._counts.waits += not kwargs["non_blocking"]
        return func(*args, **kwargs)
