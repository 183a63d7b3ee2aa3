"""The parts that the architectures share: a gate, attention to the context, and a context encoder."""

from copy import deepcopy

import torch
from torch import Tensor, nn

from docfuse.models.contextual.earlier import UNSEEN, Earlier, Remembered, bias_of
from docfuse.models.manifest import Architecture
from docfuse.models.native.transformer import CrossAttention, Transformer, split_heads


def zeroed(layer: nn.Linear) -> nn.Linear:
    """A layer whose output starts at zero, so that training begins with the TM's own predictions."""
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def distances(count: int, width: int) -> nn.Embedding:
    """A vector for each value of `Remembered.distance`, which tells the earlier sentences apart."""
    return nn.Embedding.from_pretrained(torch.zeros(count + 1, width), freeze=False)


class Gate(nn.Linear):
    """The logit of how much context is let in. It is shut for a sentence that has no context."""

    def opening(self, features: Tensor, exists: Tensor) -> Tensor:
        return self(features).masked_fill(~exists[:, None, None], UNSEEN)


class GatedSum(nn.Module):
    """Adds to the TM's states what was read in the context, after a feed-forward block and through a gate."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width, inner = architecture.width, architecture.feed_forward
        self.norm, self.gate = nn.LayerNorm(width), Gate(2 * width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width)
        )
        self.output = nn.Sequential(nn.LayerNorm(width), zeroed(nn.Linear(width, width)), nn.Dropout(0))

    def forward(self, hidden: Tensor, read: Tensor, exists: Tensor) -> Tensor:
        read = read + self.feed_forward(read)
        opening = self.gate.opening(torch.cat([self.norm(hidden), read], dim=-1), exists)
        return hidden + opening.sigmoid() * self.output(read)


class ContextAttention(nn.Module):
    """Multi-head attention from the TM's states to the context's."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(architecture.width), CrossAttention(architecture)

    def project(self, states: Tensor) -> Tensor:
        """Return the keys and values [G, C, 2D] of the context's states."""
        return self.attention.key_value(states)

    def remember(self, context: Remembered) -> Remembered:
        return context._replace(states=self.project(context.states))

    def forward(self, hidden: Tensor, projected: Tensor, bias: Tensor) -> Tensor:
        return self.attention(self.norm(hidden), split_heads(projected, 2, self.attention.heads), bias)

    def by_sentence(self, hidden: Tensor, projected: Remembered, count: int) -> Tensor:
        """Attend to each of `count` earlier sentences alone, and return [G, T, E, D]."""
        biases = (bias_of(projected.distance == distance) for distance in range(1, count + 1))
        return torch.stack([self(hidden, projected.states, bias) for bias in biases], dim=2)


class ContextEncoder(nn.Module):
    """Encodes each earlier source sentence alone, and marks it with its distance.

    It shares all the TM's encoder layers but the last (Voita et al. 2018). Its own last layer begins as a copy.
    """

    def __init__(self, tm: Transformer, count: int) -> None:
        super().__init__()
        self.layer = deepcopy(tm.encoder.layers[-1]).requires_grad_(True)
        self.distances, self.norm = distances(count, tm.architecture.width), nn.LayerNorm(tm.architecture.width)

    def forward(self, tm: Transformer, earlier: Earlier) -> Remembered:
        def encode(chosen: Tensor) -> Tensor:
            tokens, real = earlier.sentences(chosen)
            return self.states(tm, tm.embed_source(tokens), real)

        context = earlier.read(encode, tm.architecture.width)
        return context._replace(states=context.states + self.distances(context.distance))

    def states(self, tm: Transformer, embedded: Tensor, real: Tensor) -> Tensor:
        return self.norm(self.layer(tm.encoder.through(embedded, real[:, None], slice(-1)), real[:, None], None))
