"""The earlier sentences of a batch, as subwords and as states.

Shapes are those of `models.native.cache`, with E earlier sentences and C positions for all their subwords.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

UNSEEN = -1e4
"""A score that has no weight after a softmax or a sigmoid. Minus infinity would give NaN where nothing is seen."""
_SHORT = 16  # subwords; sentences up to this length are read in one group


def bias_of(visible: Tensor) -> Tensor:
    """Turn a mask [G, C] into a bias [G, 1, 1, C] on an attention's scores."""
    return torch.where(visible, 0.0, UNSEEN)[:, None, None]


class Remembered(NamedTuple):
    """One state for each subword of the earlier sentences."""

    states: Tensor  # [G, C, any width]
    distance: Tensor  # [G, C]: 1 in the previous sentence, 2 in the one before it, and 0 for padding

    @property
    def bias(self) -> Tensor:
        return bias_of(self.distance > 0)

    @property
    def exists(self) -> Tensor:
        """[G]: false for a sentence that has no context."""
        return self.distance.any(dim=1)

    def select(self, sentences: Tensor) -> "Remembered":
        """Keep some of the batch, without the padding that only the others needed."""
        size = int(self.distance[sentences].any(dim=0).sum().clamp(min=1))
        return Remembered(self.states[sentences, :size], self.distance[sentences, :size])

    def then(self, other: "Remembered") -> "Remembered":
        """Join two batches."""
        size = max(self.states.size(1), other.states.size(1))
        states = [functional.pad(each.states, (0, 0, 0, size - each.states.size(1))) for each in (self, other)]
        distance = [functional.pad(each.distance, (0, size - each.states.size(1))) for each in (self, other)]
        return Remembered(torch.cat(states), torch.cat(distance))


class Earlier(NamedTuple):
    """One side of the earlier sentences, the nearest first. Each has its end symbol."""

    tokens: Tensor  # [G, E, S]
    lengths: Tensor  # [G, E]: 0 where the document has no such sentence

    @classmethod
    def of(cls, contexts: Sequence[Sequence[Sequence[int]]], count: int) -> "Earlier":
        """Pad contexts of at most `count` sentences, which are given in the document's order."""
        longest = max((len(sentence) for context in contexts for sentence in context), default=1)
        tokens = np.zeros((len(contexts), max(count, 1), longest), np.int64)
        lengths = np.zeros(tokens.shape[:2], np.int64)
        for row, context in enumerate(contexts):
            for place, sentence in enumerate(reversed(context)):
                tokens[row, place, : len(sentence)], lengths[row, place] = sentence, len(sentence)
        return cls(torch.from_numpy(tokens), torch.from_numpy(lengths))

    @property
    def real(self) -> Tensor:
        """[G, E, S]: false for padding."""
        return torch.arange(self.tokens.size(2), device=self.tokens.device) < self.lengths[..., None]

    def to(self, device: torch.device) -> "Earlier":
        return Earlier(self.tokens.to(device), self.lengths.to(device))

    def sentences(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        """Return the tokens and the mask [len(chosen), S] of some sentences, by their index among all G * E."""
        lengths = self.lengths.flatten()[chosen]
        real = torch.arange(int(lengths.max()), device=chosen.device) < lengths[:, None]
        return self.tokens.flatten(0, 1)[chosen, : real.size(1)], real

    def read(self, reader: Callable[[Tensor], Tensor], width: int) -> Remembered:
        """Compute each sentence's states on its own, and lay those of one context side by side.

        `reader` takes an argument of `sentences`, and returns states [len(chosen), S, width]. It gets sentences of
        similar length, so that little of its work goes into padding.
        """
        (batch, count), lengths = self.lengths.shape, self.lengths.flatten()
        starts, size = (self.lengths.cumsum(dim=1) - self.lengths).flatten(), max(int(self.lengths.sum(dim=1).max()), 1)
        states, distance = torch.zeros(batch, size, width, device=lengths.device), lengths.new_zeros(batch, size)
        groups = (lengths.clamp(min=_SHORT) / _SHORT).log2().ceil().masked_fill(lengths == 0, -1)
        for group in groups[lengths > 0].unique():
            chosen = (groups == group).nonzero()[:, 0]
            sentence, position = self.sentences(chosen)[1].nonzero(as_tuple=True)
            places = chosen[sentence] // count, starts[chosen[sentence]] + position
            states[places] = reader(chosen)[sentence, position].float()
            distance[places] = chosen[sentence] % count + 1
        return Remembered(states, distance)
