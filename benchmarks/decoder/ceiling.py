"""How fast this machine multiplies matrices, and how many products a translation needs."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import torch
from torch.nn import functional

from benchmarks.decoder.trial import Trial
from docfuse.models.manifest import read_manifest
from docfuse.models.native.kernels.linear import Linear
from docfuse.subwords.vocabulary import Vocabulary

_INPUTS, _OUTPUTS = 512, 2048


@torch.inference_mode()
def product_rates(precision: str, device: torch.device) -> dict[str, float]:
    """Return the operations a second of each available matrix product, on a feed-forward layer's shape.

    Each routine's rate is that of its best tenth of a second.
    """
    rows = 192 if device.type == "cpu" else 8192
    x, weight = torch.randn(rows, _INPUTS, device=device), torch.randn(_OUTPUTS, _INPUTS, device=device)
    routines: dict[str, Callable[[], object]] = {"docfuse": partial(Linear(weight, None, precision), x)}
    if precision == "fp32":
        routines["torch"] = partial(functional.linear, x, weight)
    if device.type == "cpu":
        with suppress(AttributeError, RuntimeError):  # not every build of torch has these
            routines["onednn"] = _onednn(precision, x, weight)
    rates = dict.fromkeys(routines, 0.0)
    for _ in range(10):
        for name, routine in routines.items():
            rates[name] = max(rates[name], 2 * rows * _INPUTS * _OUTPUTS * _calls_a_second(routine, device))
    return rates


def _onednn(precision: str, x: torch.Tensor, weight: torch.Tensor) -> Callable[[], object]:
    """Return oneDNN's product with prepacked weights. In int8 it does not have to quantise its inputs, as ours does."""
    if precision == "fp32":
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, len(x))
        return partial(torch.ops.mkldnn._linear_pointwise, x, packed, None, "none", [], "")
    packed = torch.ops.onednn.qlinear_prepack((10 * weight).char(), list(x.shape))
    weights = packed, torch.ones(_OUTPUTS), torch.zeros(_OUTPUTS, dtype=torch.long), None
    result: tuple = 1.0, 0, torch.float32, "none", [], ""
    return partial(torch.ops.onednn.qlinear_pointwise, (10 * x.abs()).byte(), 1.0, 0, *weights, *result)


def _calls_a_second(routine: Callable[[], object], device: torch.device) -> float:
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < 0.1:
        for _ in range(10):
            routine()
        if device.type == "cuda":
            torch.cuda.synchronize()
        calls += 10
    return calls / (time.perf_counter() - start)


def operations(trial: Trial, lines: list[str]) -> float:
    """Count the operations in the weight products that a cached beam search needs to produce `lines`.

    The search is assumed to end as soon as its best translations do.
    """
    vocabulary = Vocabulary.load(trial.models / "tm")
    sources = [line for document in trial.documents for line in document]
    outputs = [len(vocabulary.encode(line)) for line in lines]
    has_context = trial.fusion in ("static", "on-the-fly")
    searched = list(zip(sources, outputs, strict=True))
    searched = searched if has_context else list(dict(searched).items())
    rows = sum(1 + trial.beam * size for _, size in searched)
    total = 0
    for name in ("tm", "lm", "ilm")[: 3 if has_context else 1 + (trial.fusion == "one LM")]:
        manifest = read_manifest(trial.models / name)
        sizes = manifest.architecture
        square, layer = sizes.width**2, 4 * sizes.width**2 + 2 * sizes.width * sizes.feed_forward
        one_row = sizes.decoder_layers * (layer + 2 * square * manifest.translates) + sizes.width * len(vocabulary)
        total += rows * one_row
        if manifest.translates:
            read = sum(len(vocabulary.encode(source)) + 1 for source, _ in searched)
            total += read * (sizes.encoder_layers * layer + sizes.decoder_layers * 2 * square)
        elif has_context:
            total += _context_tokens(trial, outputs, manifest.context) * sizes.decoder_layers * layer
    return 2.0 * total


def _context_tokens(trial: Trial, outputs: list[int], context: int) -> int:
    """Count the tokens that the document LM reads as context: each output, once for every sentence that sees it."""
    readers = (min(context, len(document) - 1 - n) for document in trial.documents for n in range(len(document)))
    return sum(count * (size + 1) for count, size in zip(readers, outputs, strict=True))
