"""The flat transformer (Ma et al. 2020)."""

import torch
from torch import Tensor

from docfuse.models.contextual.base import ContextModel, Inputs
from docfuse.models.contextual.parts import distances
from docfuse.models.manifest import Manifest
from docfuse.models.native.transformer import Transformer


class Flat(ContextModel):
    """The encoder's lowest layer reads the sentence with its context. The others and the decoder see only the sentence.

    Positions begin anew in each sentence, and a segment embedding gives its distance.
    """

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__(tm, manifest)
        self.segments = distances(manifest.context, self.width)

    def encode(self, inputs: Inputs) -> Tensor:
        earlier, encoder = inputs.earlier_source, self.tm.encoder
        context = earlier.read(lambda chosen: self.tm.embed_source(earlier.sentences(chosen)[0]), self.width)
        both = torch.cat([self.tm.embed_source(inputs.source), context.states + self.segments(context.distance)], dim=1)
        hidden = encoder.through(both, torch.cat([inputs.real, context.distance > 0], dim=1)[:, None], slice(1))
        return encoder.norm(encoder.through(hidden[:, : inputs.source.size(1)], inputs.real[:, None], slice(1, None)))
