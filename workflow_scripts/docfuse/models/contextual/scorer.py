"""A context-aware architecture as a scorer. The engine runs the TM's decoder, and torch runs everything else."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from docfuse.models.contextual.base import ContextModel, Inputs
from docfuse.models.contextual.earlier import Earlier, Remembered
from docfuse.models.native.decoding import Encoder, TransformerDecoding
from docfuse.models.native.engine import Engine
from docfuse.models.native.folder import Model
from docfuse.models.native.transformer import Inset
from docfuse.models.scorer import Decoding, Ids, Prediction, Prompt, pad


class ContextScorer:
    """The TM p(e_i | e_0..e_(i-1), F, context). It translates one sentence at a time."""

    kind, refills = "model", True

    def __init__(self, model: Model, network: ContextModel) -> None:
        self.model, self.network, self.symbols = model, network, model.vocabulary.symbols
        self.context, self.device = model.manifest.context, model.network.embedding.device
        self.width, self.first_token = network.width, self.symbols.start
        self._targets = model.manifest.window.target if model.manifest.window else 0
        architecture = model.manifest.architecture
        self.cache_bytes = 4 * 2 * architecture.width * architecture.decoder_layers * 2  # the context takes as much

    def view(self, prompt: Prompt) -> Prompt:
        """An earlier translation is read only together with its source."""
        source = prompt.source[-self.context - 1 :]
        given = min(self._targets, len(prompt.context), len(source) - 1)
        return Prompt(source, prompt.context[len(prompt.context) - given :])

    def inputs(self, prompts: Sequence[Prompt]) -> Inputs:
        views, end = [self.view(prompt) for prompt in prompts], self.symbols.eos

        def earlier(contexts: list[tuple[Ids, ...]]) -> Earlier:
            ended = [[(*sentence, end) for sentence in context] for context in contexts]
            return Earlier.of(ended, self.context).to(self.device)

        source, real = pad([(*view.source[-1], end) for view in views], self.symbols.pad, self.device)
        return Inputs(source, real, earlier([v.source[:-1] for v in views]), earlier([v.context for v in views]))

    def prefix(self, prompt: Prompt) -> list[int]:
        return [self.first_token]

    def encoded(self, engine: Encoder, prompts: Sequence[Prompt]) -> tuple[Tensor, list[int]]:
        inputs = self.inputs(prompts)
        return self.network.encode(inputs)[inputs.real], inputs.real.sum(dim=1).tolist()

    def start(self, precision: str) -> Decoding:
        return _Decoding(self, self.model.engine(precision))

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        tokens = pad([(self.first_token, *target) for target in targets], self.symbols.pad, self.device)[0]
        hidden = self.network(self.inputs(prompts), tokens)
        return Prediction(hidden, partial(self.network.logits, self.model.network.logits))


class _Grouping:
    """Lays rows [N, D] out by their sentence as [G, K, D], so that a sentence's hypotheses share its context."""

    def __init__(self, owners: Tensor) -> None:
        counts, order = owners.bincount(), owners.argsort(stable=True)
        ranks = order.argsort() - (counts.cumsum(0) - counts)[owners]
        self._shape, self._places = (len(counts), int(counts.max())), (owners, ranks)

    def grouped(self, rows: Tensor) -> Tensor:
        return rows.new_zeros(*self._shape, rows.size(1)).index_put_(self._places, rows)

    def rows(self, grouped: Tensor) -> Tensor:
        return grouped[self._places]

    def on_rows(self, inset: Inset) -> Inset:
        return lambda layer, before, after: self.rows(inset(layer, self.grouped(before), self.grouped(after)))


class _Decoding(TransformerDecoding):
    """Also keeps each sentence's context, and which sentence each row belongs to."""

    def __init__(self, scorer: ContextScorer, engine: Engine) -> None:
        super().__init__(scorer, engine)
        self._scorer, self._engine = scorer, engine
        self._context: Remembered = scorer.network.remember(scorer.inputs([Prompt(((),))]))
        self._owners = torch.zeros(0, dtype=torch.long, device=engine.device)  # [N]

    def step(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Prediction:
        network = self._scorer.network
        running, self._owners = self._owners[rows].unique(return_inverse=True)
        if len(running) < len(self._context.states):
            self._context = self._context.select(running)
        if prompts:
            self._context = self._context.then(network.remember(self._scorer.inputs(prompts)))
            begun = len(running) + torch.arange(len(prompts), device=rows.device)
            self._owners = torch.cat([self._owners, begun])
        grouping = _Grouping(self._owners)

        def decoder(inset: Inset | None) -> Tensor:
            self._decode = partial(self._engine.decode, inset=inset and grouping.on_rows(inset))
            return grouping.grouped(self._hidden(rows, tokens, prompts))

        hidden = grouping.rows(network.decode(decoder, self._context))
        return Prediction(hidden, partial(network.logits, self._engine.output.over))
