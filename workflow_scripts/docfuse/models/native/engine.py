"""The fast form of `transformer`, for search. Shapes: see `cache`.

It runs the same weights, prepared for one precision, on rows without padding and with a cache.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import torch
from torch import Tensor, nn
from torch.nn import functional

from docfuse.models.native.cache import Cache
from docfuse.models.native.kernels.attention import Bias, Masked, Sight, attend, remember
from docfuse.models.native.kernels.linear import DTYPES, Linear, layer_norm
from docfuse.models.native.parts import RootMeanSquareNorm
from docfuse.models.native.transformer import CrossAttention, Inset, Layer, SelfAttention, Stack, Transformer


@dataclass(frozen=True)
class _Reading:
    """What the attentions of one forward pass need. Each attention takes the next store of its kind."""

    slots: Tensor  # [N], where the rows' own keys and values go
    past: Sight | Masked
    stores: Iterator[Tensor]
    bias: Bias | None
    source: Sight | Masked | None = None
    source_stores: Iterator[Tensor] | None = None
    inset: Inset | None = None


def _prepared(module: nn.Linear, precision: str) -> Linear:
    return Linear(module.weight, module.bias, precision)


class _SelfAttention:
    def __init__(self, module: SelfAttention, precision: str) -> None:
        self.heads = module.heads
        self.query_key_value, self.output = (_prepared(m, precision) for m in (module.query_key_value, module.output))

    def __call__(self, x: Tensor, residual: Tensor, reading: _Reading) -> Tensor:
        projected, store = self.query_key_value(x), next(reading.stores)
        width = store.size(1) // 2
        remember(store, reading.slots, projected[:, width:])
        mixed = attend(projected[:, :width], store, reading.past, self.heads, bias=reading.bias)
        return self.output(mixed, residual=residual)


class _CrossAttention:
    def __init__(self, module: CrossAttention, precision: str) -> None:
        self.heads = module.heads
        parts = module.query, module.key_value, module.output
        self.query, self.key_value, self.output = (_prepared(part, precision) for part in parts)

    def __call__(self, x: Tensor, residual: Tensor, reading: _Reading) -> Tensor:
        assert reading.source and reading.source_stores
        mixed = attend(self.query(x), next(reading.source_stores), reading.source, self.heads)
        return self.output(mixed, residual=residual)


class _FeedForward:
    def __init__(self, layer: Layer, precision: str) -> None:
        # In T5, the block's output can exceed the largest number of fp16.
        overflows = precision == "fp16" and isinstance(layer.feed_forward_norm, RootMeanSquareNorm)
        self.expand = _prepared(layer.expand, precision)
        self.contract = _prepared(layer.contract, "fp32" if overflows else precision)
        self.activation, self.gate = layer.activation, _prepared(layer.gate, precision) if layer.gate else None

    def __call__(self, x: Tensor, residual: Tensor, reading: _Reading) -> Tensor:
        inner = self.expand(x, relu=True) if self.activation is functional.relu else self.activation(self.expand(x))
        return self.contract(inner.mul_(self.gate(x)) if self.gate else inner, residual=residual)


_Block = _SelfAttention | _CrossAttention | _FeedForward


def _blocks(layer: Layer, precision: str) -> Iterator[tuple[_Block, nn.Module]]:
    """Yield a layer's blocks in order, each with its layer normalisation."""
    yield _SelfAttention(layer.self_attention, precision), layer.self_attention_norm
    if layer.cross_attention:
        yield _CrossAttention(layer.cross_attention, precision), layer.cross_attention_norm
    if layer.mini_attention:
        yield _SelfAttention(layer.mini_attention, precision), layer.cross_attention_norm
    yield _FeedForward(layer, precision), layer.feed_forward_norm


class _Stack:
    def __init__(self, stack: Stack, pre_norm: bool, precision: str) -> None:
        layers = (module for module in stack.modules() if isinstance(module, Layer))
        self.blocks = [(block, layer_norm(norm)) for layer in layers for block, norm in _blocks(layer, precision)]
        self.pre_norm, self.norm = pre_norm, layer_norm(stack.norm)
        self.self_attentions = sum(isinstance(block, _SelfAttention) for block, _ in self.blocks)
        self._positions, self._biases = stack.positions, torch.empty(0, 0)

    def bias(self, positions: Tensor, sight: Sight) -> Bias | None:
        """Return the self-attentions' bias for queries at these positions, if the model has relative positions."""
        if not self._positions:
            return None
        if self._biases.size(1) < 2 * sight.slots.size(1):
            reach = 2 * sight.slots.size(1)
            self._biases = self._positions(torch.arange(-reach, reach, device=positions.device)).T.contiguous()
        return Bias(self._biases, positions)

    def __call__(self, x: Tensor, reading: _Reading) -> Tensor:
        layers = count()
        for block, norm in self.blocks:
            y = block(norm(x), x, reading) if self.pre_norm else norm(block(x, x, reading))
            x = reading.inset(next(layers), x, y) if reading.inset and isinstance(block, _CrossAttention) else y
        return self.norm(x)


class Engine:
    """Encodes and decodes with one transformer in one precision."""

    def __init__(self, network: Transformer, precision: str) -> None:
        self.network, self.width, self.device = network, network.architecture.width, network.embedding.device
        pre_norm, self._attention_width = network.architecture.pre_norm, network.architecture.attention_width
        self._encoder, self._decoder = (_Stack(s, pre_norm, precision) for s in (network.encoder, network.decoder))
        self._crossing = [block for block, _ in self._decoder.blocks if isinstance(block, _CrossAttention)]
        self.output = Linear(network.output_matrix, network.output_bias, precision)
        self._dtype = torch.float32 if self.device.type == "cpu" else DTYPES[precision]
        self._sinusoids = network.sinusoids(torch.arange(0, device=self.device))

    def caches(self) -> tuple[Cache, Cache | None]:
        """Return an empty cache for the target, and one for the source if the model reads a source."""
        source = self._cache(len(self._crossing)) if self._crossing else None
        return self._cache(self._decoder.self_attentions), source

    def _cache(self, attentions: int) -> Cache:
        return Cache(attentions, self._attention_width, self._dtype, self.device)

    def encode(self, sources: Sequence[Sequence[int]]) -> Tensor:
        """Return the encoder's states [N, D] for all tokens, one source after another."""
        tokens, owners, positions = flatten(sources, self.device)
        slots = torch.arange(len(tokens), device=self.device)
        sight = Sight.of_runs(slots, list(map(len, sources))).select(owners)
        store = torch.empty(len(tokens), 2 * self._attention_width, dtype=self._dtype, device=self.device)
        if sentences := self.network.sentence_positions:
            places = sentences.flat_places(tokens, owners, positions, is_target=False)
            x = self.network.embed_at(tokens, places, self.network.source_matrix)
        else:
            x = self._embed(tokens, positions, sight, self.network.source_embedding)
        stores = iter([store] * self._encoder.self_attentions)
        return self._encoder(x, _Reading(slots, sight, stores, self._encoder.bias(positions, sight)))

    def remember(self, encoded: Tensor, slots: Tensor, stores: Iterable[Tensor]) -> None:
        """Store each cross-attention's keys and values for the encoder's states in `slots` of the source cache."""
        for attention, store in zip(self._crossing, stores, strict=True):
            remember(store, slots, attention.key_value(encoded))

    def decode(
        self,
        tokens: Tensor,
        slots: Tensor,
        past: Sight,
        source: Sight | None,
        caches: tuple[Cache, Cache | None],
        inset: Inset | None = None,
        places: Tensor | None = None,
    ) -> Tensor:
        """Read one token [N] for each row into `slots`, and return the states [N, D].

        A row's `past` already ends with its new slot. A model with `sentence_positions` needs `places` [N, 2] in any
        sentence but a window's first.
        """
        positions, source_stores = past.lengths - 1, iter(caches[1].stores) if caches[1] else None
        bias = self._decoder.bias(positions, past)
        reading = _Reading(slots, past, iter(caches[0].stores), bias, source, source_stores, inset)
        if places is not None:
            return self._decoder(self.network.embed_at(tokens, places, self.network.embedding), reading)
        return self._decoder(self._embed(tokens, positions, past, None), reading)

    def run_encoder(self, x: Tensor, slots: Tensor, sight: Masked, store: Tensor) -> Tensor:
        """Run the encoder's layers on padded rows that are already embedded. All layers use the one `store`."""
        return self._encoder(x, _Reading(slots, sight, iter([store] * self._encoder.self_attentions), None))

    def run_decoder(
        self, x: Tensor, slots: Tensor, past: Masked, stores: Tensor, source: tuple[Masked, Tensor] | None
    ) -> Tensor:
        """The same for the decoder, with stacked `stores`. `source` is a sight and the stores that it refers to."""
        sight, source_stores = (source[0], iter(source[1])) if source else (None, None)
        return self._decoder(x, _Reading(slots, past, iter(stores), None, sight, source_stores))

    def _embed(self, tokens: Tensor, positions: Tensor, sight: Sight, table: Tensor | None) -> Tensor:
        embedded = functional.embedding(tokens, self.network.embedding if table is None else table)
        if self.network.architecture.relative_positions:
            return embedded
        if len(self._sinusoids) < sight.slots.size(1):
            self._sinusoids = self.network.sinusoids(torch.arange(2 * sight.slots.size(1), device=self.device))
        return embedded.mul_(math.sqrt(self.width)).add_(functional.embedding(positions, self._sinusoids))


def flatten(sequences: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, ...]:
    """Return three tensors [N]: all the tokens, the sequence that each belongs to, and its position there."""
    sizes = torch.tensor(list(map(len, sequences)))
    tokens = torch.tensor([token for sequence in sequences for token in sequence])
    owners = torch.repeat_interleave(sizes)
    positions = torch.arange(len(tokens)) - (sizes.cumsum(0) - sizes)[owners]
    return torch.stack([tokens, owners, positions]).to(device).unbind()
