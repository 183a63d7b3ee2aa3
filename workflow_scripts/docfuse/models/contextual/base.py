"""What a context-aware architecture can change in its TM. Shapes: see `earlier`.

Training, forced scoring and search all run these same methods.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from docfuse.models.contextual.earlier import Earlier, Remembered
from docfuse.models.manifest import Manifest
from docfuse.models.native.transformer import Inset, Transformer

Decoder = Callable[[Inset | None], Tensor]
"""Runs the TM's decoder with this inset, and returns its states [G, T, D].

In search it runs a single step, and T counts a sentence's hypotheses. So `decode` must treat each of the T alone.
"""


class Inputs(NamedTuple):
    """What is known before a batch of translations begins."""

    source: Tensor  # [G, S]
    real: Tensor  # [G, S]: false for padding
    earlier_source: Earlier
    earlier_target: Earlier


class ContextModel(nn.Module):
    """A TM and the parts that are added to it. This base class adds none, so it is the TM itself."""

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__()
        self.tm, self.width, self.start = tm, tm.architecture.width, manifest.vocabulary.symbols.start

    def encode(self, inputs: Inputs) -> Tensor:
        """Return the states [G, S, D] that the decoder attends to as its source."""
        return self.tm.encode(inputs.source, inputs.real)

    def remember(self, inputs: Inputs) -> Remembered:
        """Return what `decode` needs of the context. It is computed once for each sentence."""
        return Remembered(inputs.real.new_zeros(len(inputs.real), 0, 0), inputs.source[:, :0])

    def decode(self, decoder: Decoder, context: Remembered) -> Tensor:
        """Return the states from which the next subwords are predicted. Columns after D are for `logits`."""
        return decoder(None)

    def logits(self, output_layer: Callable[[Tensor], Tensor], hidden: Tensor) -> Tensor:
        """Turn the states of `decode` into scores [..., V]. `output_layer` is the TM's."""
        return output_layer(hidden)

    def forward(self, inputs: Inputs, tokens: Tensor) -> Tensor:
        """Return the states of whole right-padded targets [G, T], which begin with the start symbol."""
        memory = self.tm.remember(self.encode(inputs), inputs.real)
        return self.decode(lambda inset: self.tm.decode(tokens, memory, inset), self.remember(inputs))

    def reread(self, inputs: Inputs, chosen: Tensor) -> Decoder:
        """Return the TM's own decoder on some earlier translations, each with its source and no context.

        The state at each position is the one that predicts the translation's subword there.
        """
        (source, real), (target, _) = inputs.earlier_source.sentences(chosen), inputs.earlier_target.sentences(chosen)
        memory = self.tm.remember(self.tm.encode(source, real), real)
        tokens = torch.cat([torch.full_like(target[:, :1], self.start), target[:, :-1]], dim=1)
        return lambda inset: self.tm.decode(tokens, memory, inset)
