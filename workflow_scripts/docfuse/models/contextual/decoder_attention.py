"""Attention to the context inside every decoder layer, after the attention to the source or beside it."""

import torch
from torch import Tensor, nn

from docfuse.models.contextual.base import ContextModel, Decoder, Inputs
from docfuse.models.contextual.earlier import Remembered
from docfuse.models.contextual.parts import ContextAttention, ContextEncoder, GatedSum
from docfuse.models.manifest import Manifest
from docfuse.models.native.transformer import Transformer


class SequentialAttention(ContextModel):
    """The result of attending to the source is the query for the context (Zhang et al. 2018)."""

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__(tm, manifest)
        self.encoder = ContextEncoder(tm, manifest.context)
        self.attentions = nn.ModuleList(ContextAttention(tm.architecture) for _ in tm.decoder.layers)
        self.sums = nn.ModuleList(GatedSum(tm.architecture) for _ in tm.decoder.layers)

    def query(self, before: Tensor, after: Tensor) -> Tensor:
        return after

    def remember(self, inputs: Inputs) -> Remembered:
        context = self.encoder(self.tm, inputs.earlier_source)
        attentions = (each for each in self.attentions if isinstance(each, ContextAttention))
        return context._replace(states=torch.cat([each.project(context.states) for each in attentions], dim=-1))

    def decode(self, decoder: Decoder, context: Remembered) -> Tensor:
        projected, bias, exists = context.states.chunk(len(self.sums), dim=-1), context.bias, context.exists

        def inset(layer: int, before: Tensor, after: Tensor) -> Tensor:
            read = self.attentions[layer](self.query(before, after), projected[layer], bias)
            return self.sums[layer](after, read, exists)

        return decoder(inset)


class ParallelAttention(SequentialAttention):
    """The source and the context get the same query, and a gate joins the two results (Jean et al. 2017)."""

    def query(self, before: Tensor, after: Tensor) -> Tensor:
        return before
