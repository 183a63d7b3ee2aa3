"""Choosing which earlier sentences to read (Kang et al. 2020). Shapes: see `earlier`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from docfuse.models.contextual.base import Inputs
from docfuse.models.contextual.earlier import UNSEEN
from docfuse.models.contextual.gated_encoder import GatedEncoder
from docfuse.models.manifest import Manifest
from docfuse.models.native.transformer import Transformer

_EXPLORING = 0.5  # the share of training sentences that read all their candidates
_RECENCY = 0.01  # of two equal sentences the nearer is chosen


class SelectedContext(GatedEncoder):
    """A selector scores every earlier sentence within reach, and a gated encoder reads only the best few.

    The choice has no gradient. Kang et al. therefore use reinforcement learning. Here the choice takes the gradient
    of a softmax over the scores (a straight-through estimate), which tells what each sentence would have added.
    So that no sentence stays untried, half of the training examples read all of them.
    """

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__(tm, manifest)
        assert manifest.parts
        self.chosen, width = min(manifest.parts.chosen or 1, manifest.context), self.width
        self.words = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU())
        self.selector = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, 1))

    def scores(self, inputs: Inputs) -> Tensor:
        """Score each earlier sentence [G, E] beside the one to translate."""
        tokens, lengths = inputs.earlier_source
        candidates = self._summaries(tokens, inputs.earlier_source.real)
        own = self._summaries(inputs.source, inputs.real)[:, None].expand_as(candidates)
        scores = self.selector(torch.cat([own, candidates, own * candidates], dim=-1))[..., 0].float()
        scores = scores - _RECENCY * torch.arange(tokens.size(1), device=tokens.device)
        return scores.masked_fill(lengths == 0, UNSEEN)

    def _summaries(self, tokens: Tensor, real: Tensor) -> Tensor:
        """Return the mean [..., D] of the features of each sentence's subwords [..., S]."""
        features = self.words(functional.embedding(tokens[real], self.tm.source_matrix)).float()
        counts = real.sum(dim=-1).flatten()
        sums = features.new_zeros(len(counts), self.width).index_add(0, torch.repeat_interleave(counts), features)
        return (sums / counts.clamp(min=1)[:, None]).view(*real.shape[:-1], -1)

    def encode(self, inputs: Inputs) -> Tensor:
        scores, earlier = self.scores(inputs), inputs.earlier_source
        is_read = torch.zeros_like(scores, dtype=torch.bool).scatter(1, scores.topk(self.chosen, dim=1).indices, True)
        if self.training:
            is_read |= torch.rand_like(scores[:, :1]) < _EXPLORING
        else:
            earlier = earlier._replace(lengths=earlier.lengths * is_read)
        is_read &= earlier.lengths > 0
        soft = scores.softmax(dim=1)
        weights = is_read / is_read.sum(dim=1, keepdim=True).clamp(min=1) + (soft - soft.detach())
        encoded = self.tm.encode(inputs.source, inputs.real)
        context = self.attention.remember(self.encoder(self.tm, earlier))
        read = self.attention.by_sentence(encoded, context, scores.size(1)) * weights[:, None, :, None]
        return self.sum(encoded, read.sum(dim=2), context.exists)
