"""Hierarchical attention networks (Miculicich et al. 2018). Shapes: see `earlier`."""

import torch
from torch import Tensor, nn

from docfuse.models.contextual.base import ContextModel, Decoder, Inputs
from docfuse.models.contextual.earlier import Remembered, bias_of
from docfuse.models.contextual.parts import ContextAttention, GatedSum, distances
from docfuse.models.manifest import Architecture, Manifest
from docfuse.models.native.transformer import Transformer


class _Hierarchy(nn.Module):
    """Each state attends to the words of every earlier sentence, and then to those results."""

    def __init__(self, architecture: Architecture, count: int) -> None:
        super().__init__()
        self.words, self.sentences = ContextAttention(architecture), ContextAttention(architecture)
        self.count, self.distances = count, distances(count, architecture.width)
        self.norm, self.sum = nn.LayerNorm(architecture.width), GatedSum(architecture)

    def forward(self, hidden: Tensor, projected: Remembered) -> Tensor:
        summaries = self.words.by_sentence(hidden, projected, self.count)
        summaries = self.norm(summaries + self.distances.weight[1:]).flatten(0, 1)  # [G * T, E, D]
        there = [(projected.distance == distance).any(dim=1) for distance in range(1, self.count + 1)]
        bias = bias_of(torch.stack(there, dim=1).repeat_interleave(hidden.size(1), dim=0))
        read = self.sentences(hidden.flatten(0, 1)[:, None], self.sentences.project(summaries), bias)
        return self.sum(hidden, read.view_as(hidden), projected.exists)


class HierarchicalAttention(ContextModel):
    """One hierarchy follows the encoder and reads earlier sources. Another follows the decoder and reads targets."""

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__(tm, manifest)
        self.source, self.target = (_Hierarchy(tm.architecture, manifest.context) for _ in range(2))

    def encode(self, inputs: Inputs) -> Tensor:
        earlier = inputs.earlier_source
        context = earlier.read(lambda chosen: self.tm.encode(*earlier.sentences(chosen)), self.width)
        return self.source(super().encode(inputs), self.source.words.remember(context))

    def remember(self, inputs: Inputs) -> Remembered:
        context = inputs.earlier_target.read(lambda chosen: self.reread(inputs, chosen)(None), self.width)
        return self.target.words.remember(context)

    def decode(self, decoder: Decoder, context: Remembered) -> Tensor:
        return self.target(decoder(None), context)
