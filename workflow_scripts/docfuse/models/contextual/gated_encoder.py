"""Context that is gated in outside the decoder (Voita et al. 2018), and Li et al.'s (2020) control for it."""

import torch
from torch import Tensor

from docfuse.models.contextual.base import ContextModel, Inputs
from docfuse.models.contextual.earlier import Remembered
from docfuse.models.contextual.parts import ContextAttention, ContextEncoder, GatedSum
from docfuse.models.manifest import Manifest
from docfuse.models.native.transformer import Transformer

_NOISE_STATES = 16


class GatedEncoder(ContextModel):
    """Each state of the encoded source attends once to the encoded context."""

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__(tm, manifest)
        self.encoder = ContextEncoder(tm, max(manifest.context, 1))
        self.attention, self.sum = ContextAttention(tm.architecture), GatedSum(tm.architecture)

    def context(self, inputs: Inputs) -> Remembered:
        return self.encoder(self.tm, inputs.earlier_source)

    def encode(self, inputs: Inputs) -> Tensor:
        encoded, context = super().encode(inputs), self.attention.remember(self.context(inputs))
        return self.sum(encoded, self.attention(encoded, context.states, context.bias), context.exists)


class NoiseEncoder(GatedEncoder):
    """The context encoder is fed Gaussian noise in place of words, so no gain of this model comes from context.

    Training draws new noise for every sentence. Afterwards one stored draw serves for all, so translations repeat.
    """

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__(tm, manifest)
        self.noise: Tensor
        self.register_buffer("noise", torch.randn(_NOISE_STATES, self.width))

    def context(self, inputs: Inputs) -> Remembered:
        stored = self.noise.expand(len(inputs.source), -1, -1)
        noise = torch.randn_like(stored) if self.training else stored
        distance = inputs.source.new_ones(noise.shape[:2])
        return Remembered(self.encoder.states(self.tm, noise, distance.bool()), distance)
