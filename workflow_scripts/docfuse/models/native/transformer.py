"""The transformer of Vaswani et al. (2017), as a TM or, with no encoder, as an LM. Shapes: see `cache`.

This is the plain, differentiable form, which scores whole sequences. Search runs `engine` on the same weights.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from docfuse.models.manifest import Architecture
from docfuse.models.native.parts import RelativePositions, RootMeanSquareNorm
from docfuse.models.native.sentence_positions import SentencePositions

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
    "silu": functional.silu,
}

Inset = Callable[[int, Tensor, Tensor], Tensor]
"""Takes a decoder layer's number, and its states before and after attending to the source. It replaces the latter."""


@dataclass(frozen=True)
class Memory:
    """The encoded source as each decoder layer attends to it."""

    keys_values: list[Tensor]  # for each layer [2, G, H, S, D/H]
    visible: Tensor  # [G, 1, S]


def split_heads(projected: Tensor, parts: int, heads: int) -> Tensor:
    """Reshape [G, T, parts * D] to [parts, G, H, T, D/H]."""
    return projected.unflatten(2, (parts, heads, -1)).permute(2, 0, 3, 1, 4)


def _attend(queries: Tensor, keys_values: Tensor, visible: Tensor) -> Tensor:
    """`visible` is a mask [G, T, S], or else a bias [G, H, T, S] that is minus infinity for what is not visible."""
    mask = visible[:, None] if visible.dtype == torch.bool else visible
    mixed = functional.scaled_dot_product_attention(queries, keys_values[0], keys_values[1], mask)
    return mixed.transpose(1, 2).flatten(2)  # [G, T, D]


def _norm(architecture: Architecture) -> nn.Module:
    width, epsilon = architecture.width, architecture.rms_epsilon
    return RootMeanSquareNorm(width, epsilon) if epsilon else nn.LayerNorm(width)


class SelfAttention(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.heads, width, inner = architecture.heads, architecture.width, architecture.attention_width
        self.query_key_value = nn.Linear(width, 3 * inner)
        self.output = nn.Linear(inner, width)

    def forward(self, hidden: Tensor, visible: Tensor) -> Tensor:
        projected = split_heads(self.query_key_value(hidden), 3, self.heads)
        return self.output(_attend(projected[0], projected[1:], visible))


class CrossAttention(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.heads, width, inner = architecture.heads, architecture.width, architecture.attention_width
        self.query = nn.Linear(width, inner)
        self.key_value = nn.Linear(width, 2 * inner)
        self.output = nn.Linear(inner, width)

    def remember(self, encoded: Tensor) -> Tensor:
        """Project the encoder's states to this layer's keys and values [2, G, H, S, D/H]."""
        return split_heads(self.key_value(encoded), 2, self.heads).contiguous()

    def forward(self, hidden: Tensor, keys_values: Tensor, visible: Tensor) -> Tensor:
        return self.output(_attend(split_heads(self.query(hidden), 1, self.heads)[0], keys_values, visible))


class Layer(nn.Module):
    def __init__(self, architecture: Architecture, decoder: bool) -> None:
        super().__init__()
        width, inner = architecture.width, architecture.feed_forward
        cross = decoder and architecture.encoder_layers > 0
        self.pre_norm = architecture.pre_norm
        self.self_attention = SelfAttention(architecture)
        self.self_attention_norm = _norm(architecture)
        self.cross_attention = CrossAttention(architecture) if cross else None
        self.mini_attention = SelfAttention(architecture) if architecture.mini_self_attention else None
        if self.cross_attention or self.mini_attention:
            self.cross_attention_norm = _norm(architecture)
        self.expand = nn.Linear(width, inner)
        self.activation = _ACTIVATIONS[architecture.activation]
        self.gate = nn.Linear(width, inner) if architecture.gated else None
        self.contract = nn.Linear(inner, width)
        self.feed_forward_norm = _norm(architecture)
        self.dropout = nn.Dropout(0)  # training sets the rate

    def forward(
        self,
        hidden: Tensor,
        visible: Tensor,
        source: tuple[Tensor, Tensor] | None,
        inset: Callable[[Tensor, Tensor], Tensor] | None = None,
    ) -> Tensor:
        hidden = self._add(hidden, self.self_attention_norm, self.self_attention, visible)
        if self.cross_attention and source:
            after = self._add(hidden, self.cross_attention_norm, self.cross_attention, *source)
            hidden = inset(hidden, after) if inset else after
        if self.mini_attention:
            hidden = self._add(hidden, self.cross_attention_norm, self.mini_attention, visible)
        return self._add(hidden, self.feed_forward_norm, self._feed_forward)

    def _feed_forward(self, hidden: Tensor) -> Tensor:
        inner = self.activation(self.expand(hidden))
        return self.contract(inner * self.gate(hidden) if self.gate else inner)

    def _add(self, hidden: Tensor, norm: nn.Module, block: Callable[..., Tensor], *arguments: object) -> Tensor:
        """Apply a block with its residual connection and its layer normalisation."""
        if self.pre_norm:
            return hidden + self.dropout(block(norm(hidden), *arguments))
        return norm(hidden + self.dropout(block(hidden, *arguments)))


class Stack(nn.Module):
    def __init__(self, architecture: Architecture, decoder: bool) -> None:
        super().__init__()
        depth = architecture.decoder_layers if decoder else architecture.encoder_layers
        self.layers = nn.ModuleList(Layer(architecture, decoder) for _ in range(depth))
        self.norm = _norm(architecture) if architecture.pre_norm and depth else nn.Identity()
        buckets = architecture.relative_positions
        self.positions = RelativePositions(buckets, architecture.heads, not decoder) if buckets else None

    def forward(
        self, hidden: Tensor, visible: Tensor, memory: Memory | None = None, inset: Inset | None = None
    ) -> Tensor:
        """`visible` [G, T or 1, S] says which positions each position attends to."""
        if self.positions:
            places = torch.arange(hidden.size(1), device=hidden.device)
            bias = self.positions(places - places[:, None]).permute(2, 0, 1).contiguous()
            visible = torch.where(visible[:, None], bias, -torch.inf)
        for index, layer in enumerate(self.layers):
            source = memory and (memory.keys_values[index], memory.visible)
            hidden = layer(hidden, visible, source, inset and partial(inset, index))
        return self.norm(hidden)

    def through(self, hidden: Tensor, visible: Tensor, layers: slice) -> Tensor:
        """Run only some layers of an encoder that has no relative positions."""
        for layer in list(self.layers)[layers]:
            hidden = layer(hidden, visible, None)
        return hidden


class _Undrawn(TorchFunctionMode):
    """Modules that are built under this mode draw no random weights.

    torch's `meta` device does the same, but its first use takes a second.
    """

    def __torch_function__(self, function: Any, types: Any, arguments: Any = (), options: Any = None) -> Any:
        if getattr(function, "__module__", None) == nn.init.__name__:
            return options["tensor"]
        return function(*arguments, **options or {})


class Transformer(nn.Module):
    def __init__(self, architecture: Architecture, vocabulary_size: int) -> None:
        super().__init__()
        self.architecture = architecture
        width = architecture.width

        def matrix() -> nn.Parameter:
            return nn.Parameter(nn.init.normal_(torch.empty(vocabulary_size, width), std=width**-0.5))

        self.embedding = matrix()
        has_own_source = architecture.encoder_layers and architecture.tied in ("output", "none")
        self.source_embedding = matrix() if has_own_source else None
        self.output_weight = matrix() if architecture.tied in ("inputs", "none") else None
        self.output_bias = nn.Parameter(torch.zeros(vocabulary_size)) if architecture.output_bias else None
        self.encoder = Stack(architecture, decoder=False)
        self.decoder = Stack(architecture, decoder=True)
        self.dropout = nn.Dropout(0)  # training sets the rate
        sentences = architecture.sentence_positions
        self.sentence_positions = SentencePositions(sentences, width) if sentences else None
        steps = width // 2 - (architecture.sinusoids == "fairseq")
        rates = torch.exp(torch.arange(width // 2) * -(math.log(10000) / steps))
        self.rates: Tensor
        self.register_buffer("rates", rates, persistent=False)

    @classmethod
    def holding(cls, architecture: Architecture, weights: Mapping[str, Tensor]) -> "Transformer":
        """Return a transformer for inference that uses these very tensors, without a copy."""
        with _Undrawn():
            network = cls(architecture, len(weights["embedding"]))
        network.load_state_dict(weights, assign=True)
        return network.requires_grad_(False)

    def embed(self, tokens: Tensor, positions: Tensor, table: Tensor | None = None) -> Tensor:
        """Embed tokens [G, T] at their positions, counted from 0, as [G, T, D]."""
        embedded = functional.embedding(tokens, self.embedding if table is None else table)
        if self.architecture.relative_positions:
            return embedded
        return self.dropout(embedded * math.sqrt(self.architecture.width) + self.sinusoids(positions))

    def embed_source(self, tokens: Tensor) -> Tensor:
        return self._embed_whole(tokens, self.source_matrix, is_target=False)

    def _embed_whole(self, tokens: Tensor, table: Tensor, is_target: bool) -> Tensor:
        if self.sentence_positions:
            return self.embed_at(tokens, self.sentence_positions.places(tokens, is_target), table)
        return self.embed(tokens, torch.arange(tokens.size(1), device=tokens.device), table)

    def embed_at(self, tokens: Tensor, places: Tensor, table: Tensor) -> Tensor:
        """Embed tokens at their places [..., 2], for a model with `sentence_positions`."""
        assert self.sentence_positions
        return self.embed(tokens, places[..., 1], table) + self.sentence_positions(places[..., 0])

    def sinusoids(self, positions: Tensor) -> Tensor:
        angles = (positions[..., None] + self.architecture.first_position) * self.rates
        return torch.cat([angles.sin(), angles.cos()], dim=-1)

    def encode(self, tokens: Tensor, real: Tensor) -> Tensor:
        """Return the encoder's states [G, S, D]. The mask `real` [G, S] is false for padding."""
        return self.encoder(self.embed_source(tokens), real[:, None])

    def remember(self, encoded: Tensor, real: Tensor) -> Memory:
        """Project the encoder's states to every decoder layer's keys and values."""
        attentions = (module for module in self.decoder.modules() if isinstance(module, CrossAttention))
        return Memory([attention.remember(encoded) for attention in attentions], real[:, None])

    def decode(self, tokens: Tensor, memory: Memory | None, inset: Inset | None = None) -> Tensor:
        """Return the hidden states [G, T, D] of whole right-padded sequences [G, T]."""
        positions = torch.arange(tokens.size(1), device=tokens.device)
        causal = (positions[:, None] >= positions)[None]
        return self.decoder(self._embed_whole(tokens, self.embedding, is_target=True), causal, memory, inset)

    @property
    def source_matrix(self) -> Tensor:
        return self.embedding if self.source_embedding is None else self.source_embedding

    @property
    def output_matrix(self) -> Tensor:
        return self.embedding if self.output_weight is None else self.output_weight

    def logits(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, self.output_matrix, self.output_bias)
