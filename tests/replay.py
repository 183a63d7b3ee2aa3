"""A stand-in for CUDA graphs on a CPU, with their rules.

A capture notes each torch operation, and leaves no results. A replay runs no Python of the captured work: it repeats
the operations with the same numbers as arguments, on the same memory. So a step that lets a host value in, or replaces
a tensor, gives wrong results here as it would on a GPU. What a GPU would refuse to capture raises an error.
"""

import weakref
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

READS = {"item", "tolist", "numpy", "cpu", "__bool__", "__int__", "__float__", "__index__", "__array__"}
FROM_HOST = {"tensor", "as_tensor", "new_tensor", "pin_memory"}
WAITING = {"nonzero", "_unique2", "unique_dim", "unique_consecutive", "masked_select", "repeat_interleave"}
WAITING |= {"_local_scalar_dense", "item", "is_nonzero", "equal", "lift_fresh", "bincount"}


class Illegal(AssertionError):
    """Unlike a RuntimeError, it does not make the search fall back to steps without a graph."""


def tensors(values):
    return [value for value in tree_leaves(values) if isinstance(value, Tensor)]


def memory(tensor):
    return tensor.untyped_storage().data_ptr()


@dataclass
class Address:
    """Where a tensor from outside the graph was. As in a real graph, this does not keep it alive."""

    storage: weakref.ref
    pointer: int
    dtype: torch.dtype
    place: tuple

    @classmethod
    def of(cls, tensor):
        place = tensor.storage_offset(), tensor.shape, tensor.stride()
        return cls(weakref.ref(tensor.untyped_storage()), memory(tensor), tensor.dtype, place)

    def tensor(self):
        if (storage := self.storage()) is None or storage.data_ptr() != self.pointer:
            raise Illegal("the graph uses memory that has been freed")
        return torch.empty(0, dtype=self.dtype).set_(storage, *self.place)


class HostValues(TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), options=None):
        name, options = getattr(function, "__name__", ""), options or {}
        index = arguments[1] if name in ("__getitem__", "__setitem__") else ()
        by_list = any(isinstance(each, list) for each in (index if isinstance(index, tuple) else (index,)))
        if name in READS | FROM_HOST or by_list or "non_blocking" in options:
            raise Illegal(f"{name} crosses between the host and the device")
        return function(*arguments, **options)


class Tape(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.operations, self.own, self.overwritten = [], {}, []

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        name, options = operation.overloadpacket.__name__, options or {}
        inputs = tensors((arguments, options))
        if name in WAITING or (name.startswith("index") and any(i.dtype == torch.bool for i in tensors(arguments[1]))):
            raise Illegal(f"{name} waits for the device")
        # Memory that torch cannot resize is NumPy's, or has been handed to NumPy. Weights may be a mapped file.
        if any(not each.untyped_storage().resizable() for each in inputs if not isinstance(each, torch.nn.Parameter)):
            raise Illegal(f"{name} reads the host's memory")
        if operation._schema.is_mutable:
            written = tensors(options) or inputs[:1]
            self.overwritten += [(each, each.clone()) for each in written if memory(each) not in self.own]
        result = operation(*arguments, **options)
        fresh = [each for each in tensors(result) if memory(each) not in set(map(memory, inputs))]
        self.own |= {memory(each): each for each in fresh}
        if (fresh or operation._schema.is_mutable) and "empty" not in name:
            given = tree_map_only(Tensor, lambda t: t if memory(t) in self.own else Address.of(t), (arguments, options))
            self.operations.append((operation, given, fresh))
        return result

    def undo(self):
        while self.overwritten:
            tensor, before = self.overwritten.pop()
            tensor.copy_(before)
        for tensor in self.own.values():
            tensor.untyped_storage().fill_(255)  # NaN, or -1

    def replay(self):
        for operation, given, outputs in self.operations:
            arguments, options = tree_map_only(Address, Address.tensor, given)
            result = operation(*arguments, **options)
            for output, values in zip(outputs, tensors(result), strict=False):
                if output.shape != values.shape:
                    raise Illegal(f"the shape of {operation} has changed")
                output.copy_(values)


class StandIn:
    """A `Recorder` for the CPU."""

    def rehearse(self, work):
        work()

    def capture(self, work):
        with HostValues(), Tape() as tape:
            work()
        tape.undo()
        return tape.replay
