"""Linear layers with their weights prepared for one precision, and layer normalisation."""

from collections.abc import Callable
from enum import IntEnum
from functools import cached_property, partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from docfuse.errors import UserError
from docfuse.models.native.kernels.compiler import Kernels, kernels_for
from docfuse.models.native.kernels.memory import Room, allocate
from docfuse.models.native.parts import RootMeanSquareNorm

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
LEVELS, RUN, ROWS = 127, 8, 6  # as in linear.c
LEAST_PAIRED = 2**18  # weights; in a smaller layer, preparing the inputs costs as much as pairing them saves


class Kind(IntEnum):
    """How the C kernel multiplies. `PAIRED` is fp32 with fewer multiplications; pairs.h explains it."""

    FP32, INT8, PAIRED = range(3)


def resolve_precision(name: str, device: torch.device) -> str:
    """Return the precision that `fastest` stands for on this device, or check that the named one is available."""
    kernels = kernels_for(device)
    if name == "fastest":
        return "fp16" if device.type == "cuda" else "int8" if kernels and kernels.lanes >= 8 else "fp32"
    if name == "int8" and not kernels:
        raise UserError("the precision int8 needs a CPU and a C compiler; choose `fastest`, which works anywhere")
    if name == "fp16" and device.type != "cuda":
        raise UserError("the precision fp16 needs a GPU; choose `fastest`, which works anywhere")
    return name


class Linear:
    """x W^T + bias for rows x [N, inputs]. The weights are prepared when they are first used."""

    def __init__(self, weight: Tensor, bias: Tensor | None, precision: str) -> None:
        self.weight, self.precision = weight, precision
        self.bias = weight.new_zeros(len(weight)) if bias is None else bias

    @cached_property
    def product(self) -> "Product":
        kernels = kernels_for(self.weight.device)
        if kernels and self.precision in ("fp32", "int8"):
            fp32 = Kind.PAIRED if kernels.pairs_pay and self.weight.numel() >= LEAST_PAIRED else Kind.FP32
            return _PackedProduct(kernels, self.weight, self.bias, Kind.INT8 if self.precision == "int8" else fp32)
        return _TorchProduct(self.weight, self.bias, DTYPES[self.precision])

    def __call__(self, x: Tensor, relu: bool = False, residual: Tensor | None = None) -> Tensor:
        """Apply the layer, then a ReLU and a residual connection if asked for. On a CPU the result is fp32."""
        return self.product(x, relu, residual)

    def over(self, x: Tensor) -> Tensor:
        """Apply the layer to a tensor of any shape [..., inputs], and return fp32."""
        return self(x.reshape(-1, x.size(-1)).contiguous()).float().view(*x.shape[:-1], -1)


class _TorchProduct:
    def __init__(self, weight: Tensor, bias: Tensor, dtype: torch.dtype) -> None:
        self.weight, self.bias = weight.to(dtype), bias.to(dtype)

    def __call__(
        self, x: Tensor, relu: bool = False, residual: Tensor | None = None, room: Room | None = None
    ) -> Tensor:
        y = functional.linear(x.to(self.weight.dtype), self.weight, self.bias)
        y = y.relu_() if relu else y
        y = y if residual is None else residual + y  # the residual stream stays in fp32
        return y.float() if y.is_cpu else y


class _PackedProduct:
    """The matrix product in C.

    The weights lie in panels [outputs / columns, words, columns], where a word is one fp32 value or four int8 values.
    """

    def __init__(self, kernels: Kernels, weight: Tensor, bias: Tensor, kind: Kind) -> None:
        self.kernels, self.kind, (self.outputs, self.inputs) = kernels, kind, weight.shape
        columns = 2 * kernels.lanes
        padding, vectors = -self.outputs % columns, [bias]
        if kind == Kind.INT8:
            levels, steps = quantise_weights(weight)
            weight, vectors = levels.view(torch.int32), [bias, steps, steps * levels.sum(dim=1)]
        self.words = weight.size(1)
        self.columns = functional.pad(torch.stack(vectors), (0, padding, 0, 3 - len(vectors)))
        if kind == Kind.PAIRED:
            self.words += -self.inputs % columns
            self.panels = allocate((self.outputs + padding) // columns, self.words, columns, like=self.columns)
            sizes, room = (
                (self.inputs, self.outputs, self.words),
                torch.empty(torch.get_num_threads(), columns, self.words),
            )
            kernels.call("pack_pairs", *sizes, weight.float().contiguous(), room, self.panels, self.columns)
        else:
            weight = functional.pad(weight, (0, 0, 0, padding)) if padding else weight
            self.panels = weight.unflatten(0, (-1, columns)).transpose(1, 2).contiguous()

    def __call__(
        self, x: Tensor, relu: bool = False, residual: Tensor | None = None, room: Room | None = None
    ) -> Tensor:
        rows = x.size(0)
        assert is_plain(x, (rows, self.inputs)) and (residual is None or is_plain(residual, (rows, self.outputs)))
        y = room.take(rows, self.outputs) if room else torch.empty(rows, self.outputs)
        levels, ranges = (
            (torch.empty(rows + ROWS, self.words), torch.empty(rows + ROWS, 2)) if self.kind else (None, None)
        )
        sizes = rows, self.inputs, self.outputs, self.words, int(self.kind)
        self.kernels.call("linear", *sizes, relu, x, self.panels, self.columns, residual, levels, ranges, y)
        return y


Product = _TorchProduct | _PackedProduct


def is_plain(values: Tensor, shape: tuple[int, ...], dtype: torch.dtype = torch.float32) -> bool:
    """True if `values` has this shape and type and is contiguous, so that C can read its memory directly."""
    return values.shape == shape and values.dtype == dtype and values.is_contiguous()


def quantise_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Return the int8 levels [outputs, inputs padded to whole runs], and each output's quantisation step.

    AVX2 sums a run's products in 16 bits, with two neighbouring inputs of each word in one sum. The step is the
    smallest at which no inputs can overflow any such sum, which leaves the weights about seven bits.
    """
    levels, steps = [], []
    for part in functional.pad(weight, (0, -weight.size(1) % (4 * RUN))).split(1024):  # to keep the peak memory low
        runs = part.unflatten(1, (-1, RUN, 2, 2))
        size, signed = runs.abs().sum(dim=2).sum(dim=-1), runs.sum(dim=2).sum(dim=-1)
        # The largest total of the positive weights, or of the negative weights, that enter one sum.
        reach = ((size + signed.abs()) / 2).amax(dim=(1, 2))
        room = (2**15 - 1) // LEVELS - RUN  # rounding adds up to a half for each of its 2 * RUN weights
        steps.append(torch.maximum(reach / room, part.abs().amax(dim=1) / 127).clamp(min=1e-30))
        levels.append((part / steps[-1][:, None]).round().to(torch.int8))
    return torch.cat(levels), torch.cat(steps)


def layer_norm(module: nn.Module) -> Callable[[Tensor], Tensor]:
    """Return the C kernel for this layer normalisation where there is one, and otherwise the module itself."""
    if isinstance(module, nn.LayerNorm | RootMeanSquareNorm) and (kernels := kernels_for(module.weight.device)):
        bias = module.bias if isinstance(module, nn.LayerNorm) else None
        return partial(_normalise, kernels, module.weight, bias, torch.tensor(module.eps))
    return module


def _normalise(kernels: Kernels, weight: Tensor, bias: Tensor | None, epsilon: Tensor, x: Tensor) -> Tensor:
    rows, width = x.size(0), weight.size(0)
    assert is_plain(x, (rows, width))
    y = torch.empty(rows, width)
    kernels.call("layer_norm", rows, width, x, weight, bias, epsilon, y)
    return y
