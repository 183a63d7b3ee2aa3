"""The continuous cache (Tu et al. 2018). Shapes: see `earlier`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from docfuse.models.contextual.base import ContextModel, Decoder, Inputs
from docfuse.models.contextual.earlier import Remembered
from docfuse.models.contextual.parts import GatedSum
from docfuse.models.manifest import Manifest
from docfuse.models.native.transformer import Transformer


class ContinuousCache(ContextModel):
    """The cache has a slot for each subword of the earlier translations.

    A slot's key is what the decoder read in the source at that step, so a source word that comes again finds it. Its
    value is made from the decoder's state and from the subword that was written. The state alone would not tell which
    of two equally likely words was chosen.
    """

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__(tm, manifest)
        self.value, self.sum = nn.Linear(2 * self.width, self.width), GatedSum(tm.architecture)
        self.log_sharpness = nn.Parameter(torch.zeros(()))

    def remember(self, inputs: Inputs) -> Remembered:
        def slots(chosen: Tensor) -> Tensor:
            hidden, keys = _with_keys(self.reread(inputs, chosen))
            written = _normalised(self.tm.output_matrix[inputs.earlier_target.sentences(chosen)[0]])
            return torch.cat([keys, self.value(torch.cat([hidden, written], dim=-1))], dim=-1)

        return inputs.earlier_target.read(slots, 2 * self.width)

    def decode(self, decoder: Decoder, context: Remembered) -> Tensor:
        (hidden, queries), (keys, values) = _with_keys(decoder), context.states.chunk(2, dim=-1)
        queries = queries * self.log_sharpness.exp()
        read = functional.scaled_dot_product_attention(queries, keys, values, context.bias[:, 0])
        return self.sum(hidden, read, context.exists)


def _normalised(states: Tensor) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:])


def _with_keys(decoder: Decoder) -> tuple[Tensor, Tensor]:
    """Return the decoder's states, and what its last attention to the source added to them."""
    added = []

    def inset(layer: int, before: Tensor, after: Tensor) -> Tensor:
        added.append(after - before)
        return after

    return decoder(inset), _normalised(added[-1])
