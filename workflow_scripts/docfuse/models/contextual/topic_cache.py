"""The dynamic cache and the topic cache (Kuang et al. 2018). Shapes: see `earlier`.

p(e) = (1 - gate) p_TM(e) + gate p_cache(e),  where p_cache(e) is proportional to weight(e) exp score(e, state)
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from docfuse.models.contextual.base import ContextModel, Decoder, Inputs
from docfuse.models.contextual.earlier import Remembered
from docfuse.models.contextual.parts import Gate, zeroed
from docfuse.models.manifest import Manifest
from docfuse.models.native.transformer import Transformer

_TOPICS = 16
_LEAST_WEIGHT = 1e-9  # keeps the logarithm finite


class TopicCache(ContextModel):
    """A subword's weight is 1 if an earlier translation holds it, plus its probability under the document's topics.

    A topic is a distribution over target subwords. The earlier source sentences decide how the topics are mixed.
    """

    def __init__(self, tm: Transformer, manifest: Manifest) -> None:
        super().__init__(tm, manifest)
        self.topics = nn.Parameter(torch.randn(_TOPICS, self.width) * self.width**-0.5)
        self.mixture, self.gate = nn.Linear(self.width, _TOPICS), Gate(self.width, 1)
        inner = tm.architecture.feed_forward
        self.scorer = nn.Sequential(nn.Linear(self.width, inner), nn.ReLU(), zeroed(nn.Linear(inner, self.width)))

    def remember(self, inputs: Inputs) -> Remembered:
        """Return a single state for each sentence: the log weight of every subword."""
        source, target = inputs.earlier_source, inputs.earlier_target
        embedded = source.read(lambda chosen: self.tm.embed_source(source.sentences(chosen)[0]), self.width)
        mean = embedded.states.sum(dim=1) / source.lengths.sum(dim=1, keepdim=True).clamp(min=1)
        topical = self.mixture(mean).softmax(dim=-1) @ (self.topics @ self.tm.output_matrix.T).softmax(dim=-1)
        tokens, real = target.tokens.flatten(1), target.real.flatten(1)
        counts = torch.zeros_like(topical, dtype=torch.float32).scatter_add(1, tokens, real * 1.0)
        weights = counts.clamp(max=1) + topical.float() + _LEAST_WEIGHT
        return Remembered(weights.log()[:, None], embedded.exists[:, None].long())

    def decode(self, decoder: Decoder, context: Remembered) -> Tensor:
        """Return the decoder's state, the gate's logit and the log weights, side by side."""
        hidden = decoder(None)
        weights = context.states.expand(-1, hidden.size(1), -1)
        return torch.cat([hidden, self.gate.opening(hidden, context.exists), weights], dim=-1)

    def logits(self, output_layer: Callable[[Tensor], Tensor], hidden: Tensor) -> Tensor:
        state, gate, weights = hidden.split([self.width, 1, len(self.tm.embedding)], dim=-1)
        own = output_layer(state).float().log_softmax(dim=-1)
        cached = (output_layer(state + self.scorer(state)) + weights).log_softmax(dim=-1)
        return torch.logaddexp(own + functional.logsigmoid(-gate), cached + functional.logsigmoid(gate))
