"""Our transformer as a scorer: the TM, the document LM, and the estimates of the internal LM."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from docfuse.models.cache import BeamCache, select_rows
from docfuse.models.folder import Model
from docfuse.models.scorer import Decoding, Ids, Prediction, Prompt, pad
from docfuse.models.transformer import Memory
from docfuse.subwords.vocabulary import join


class LanguageScorer:
    """p(e_i | e_0..e_(i-1), context)."""

    kind = "model"

    def __init__(self, model: Model, context: int | None = None) -> None:
        self.network, self.symbols = model.network, model.vocabulary.symbols
        self.context = model.manifest.context if context is None else context
        self.device = model.network.embedding.device
        self.width = model.manifest.architecture.width
        self.between = self.symbols.eos

    def prefix(self, prompt: Prompt) -> list[int]:
        """The decoder's input up to the first subword to be predicted."""
        return self._joined(prompt.context[max(0, len(prompt.context) - self.context) :])

    def memory(self, prompts: Sequence[Prompt]) -> Memory | None:
        return None

    def start(self, prompts: Sequence[Prompt]) -> Decoding:
        return _LanguageDecoding(self, prompts)

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        prefixes = [self.prefix(prompt) for prompt in prompts]
        inputs = [[*prefix, *target] for prefix, target in zip(prefixes, targets, strict=True)]
        hidden = self.network.decode(pad(inputs, self.symbols.pad, self.device)[0], self.memory(prompts))
        first = torch.tensor([len(prefix) - 1 for prefix in prefixes], device=self.device)
        positions = first[:, None] + torch.arange(1 + max(map(len, targets)), device=self.device)
        return Prediction(select_rows(hidden, positions.clamp(max=hidden.size(1) - 1)), self.network.logits)

    def _joined(self, context: Sequence[Ids]) -> list[int]:
        return [self.symbols.start, *(index for sentence in context for index in (*sentence, self.between))]


class NoContextScorer(LanguageScorer):
    """The document LM without its context (Jean & Cho 2020; Sugiyama & Yoshinaga 2021)."""

    kind = "no-context"

    def __init__(self, model: Model) -> None:
        super().__init__(model, context=0)


class ZeroEncoderScorer(LanguageScorer):
    """h = 0: a TM whose encoder outputs are all zero. One position stands for any number of equal ones."""

    kind = "zero"

    def __init__(self, model: Model) -> None:
        super().__init__(model, context=0)

    def memory(self, prompts: Sequence[Prompt]) -> Memory:
        zeros = torch.zeros(len(prompts), 1, self.width, device=self.device)
        return self.network.remember(zeros, torch.ones_like(zeros[..., 0], dtype=torch.bool))


class TranslationScorer(LanguageScorer):
    """p(e_i | e_0..e_(i-1), F), where a document TM's F and E are windows joined by the separator."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.between = self.symbols.separator

    def _window(self, prompt: Prompt) -> int:
        """How many sentences the model sees: those to translate, and the context that has both sides."""
        return min(self.context + 1, len(prompt.source), prompt.sentences + len(prompt.context))

    def prefix(self, prompt: Prompt) -> list[int]:
        return self._joined(prompt.context[len(prompt.context) - (self._window(prompt) - prompt.sentences) :])

    def memory(self, prompts: Sequence[Prompt]) -> Memory:
        sources = [join(p.source[-self._window(p) :], self.between, self.symbols.eos) for p in prompts]
        tokens, real = pad(sources, self.symbols.pad, self.device)
        return self.network.remember(self.network.encode(tokens, real), real)

    def start(self, prompts: Sequence[Prompt]) -> Decoding:
        return _WindowDecoding(self, prompts) if self.context else _Decoding(self, prompts)


class _Decoding:
    def __init__(self, scorer: LanguageScorer, prompts: Sequence[Prompt]) -> None:
        self.network, self.symbols = scorer.network, scorer.symbols
        self.memory = scorer.memory(prompts)
        # The context runs once a sentence, here; the beam then shares its slots.
        tokens, real = pad([scorer.prefix(prompt) for prompt in prompts], self.symbols.pad, scorer.device)
        self.cache = BeamCache(real)
        self.positions = real.sum(dim=1, keepdim=True)  # [G, K], of the next token
        self._first = select_rows(self.network.decode(tokens, self.memory, self.cache), self.positions - 1)

    def step(self, tokens: Tensor | None) -> Prediction:
        return Prediction(self._hidden(tokens), self.network.logits)

    def _hidden(self, tokens: Tensor | None) -> Tensor:
        if tokens is None:
            return self._first
        self.cache.advance(tokens.size(1))
        embedded = self.network.embed(tokens, self.positions)
        self.positions = self.positions + 1
        return self.network.decoder(embedded, self.cache.visible, self.cache, self.memory)

    def select(self, rows: Tensor, sentences: Tensor | None) -> None:
        self.cache.select(rows, sentences)
        self.positions = select_rows(self.positions, rows, sentences)
        if self.memory and sentences is not None:
            self.memory = self.memory.select(sentences)


class _LanguageDecoding(_Decoding):
    """Within a window, an LM without context restarts for each row that ends a sentence."""

    def __init__(self, scorer: LanguageScorer, prompts: Sequence[Prompt]) -> None:
        super().__init__(scorer, prompts)
        self._restarts = scorer.context == 0 and any(prompt.sentences > 1 for prompt in prompts)

    def step(self, tokens: Tensor | None) -> Prediction:
        if tokens is not None and self._restarts:
            ended = tokens == self.symbols.eos
            self.cache.forget(ended)
            self.positions = self.positions.masked_fill(ended, 0)
            tokens = tokens.masked_fill(ended, self.symbols.start)
        return super().step(tokens)


class _WindowDecoding(_Decoding):
    """Until a row reaches its last sentence, the model's separator and search's end symbol trade places."""

    def __init__(self, scorer: TranslationScorer, prompts: Sequence[Prompt]) -> None:
        super().__init__(scorer, prompts)
        self._separators_due = torch.tensor([[p.sentences - 1] for p in prompts], device=scorer.device)  # [G, K]

    def step(self, tokens: Tensor | None) -> Prediction:
        if tokens is not None:
            ended = tokens == self.symbols.eos
            self._separators_due = self._separators_due - ended.long()
            tokens = tokens.masked_fill(ended, self.symbols.separator)
        return Prediction(self._hidden(tokens), partial(self._logits, swap=self._separators_due > 0))

    def _logits(self, hidden: Tensor, swap: Tensor) -> Tensor:
        logits, ends = self.network.logits(hidden), [self.symbols.eos, self.symbols.separator]
        logits[..., ends] = torch.where(swap[..., None], logits[..., ends[::-1]], logits[..., ends])
        return logits

    def select(self, rows: Tensor, sentences: Tensor | None) -> None:
        super().select(rows, sentences)
        self._separators_due = select_rows(self._separators_due, rows, sentences)
