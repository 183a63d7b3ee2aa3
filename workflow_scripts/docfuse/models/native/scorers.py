"""Our transformer as a scorer: the TM, the document LM, and the estimates of the internal LM."""

from collections.abc import Sequence

import torch
from torch import Tensor

from docfuse.models.manifest import Estimate, Framing
from docfuse.models.native.decoding import TransformerDecoding, WindowDecoding
from docfuse.models.native.engine import Engine
from docfuse.models.native.folder import Model
from docfuse.models.native.transformer import Memory
from docfuse.models.scorer import Decoding, Ids, Prediction, Prompt, Scorer, pad
from docfuse.subwords.vocabulary import join


class LanguageScorer:
    """p(e_i | e_0..e_(i-1), context)."""

    kind, refills = "model", True

    def __init__(self, model: Model, context: int | None = None) -> None:
        self.model, self.network, self.symbols = model, model.network, model.vocabulary.symbols
        self.context = model.manifest.context if context is None else context
        self.device = model.network.embedding.device
        self.width = model.manifest.architecture.width
        self.cache_bytes = 4 * 2 * self.width * model.manifest.architecture.decoder_layers
        self.between = self.symbols.eos
        self.framing = model.framing or Framing(after_source=[self.symbols.eos], before_target=[self.symbols.start])
        (self.first_token,) = self.framing.before_target

    def view(self, prompt: Prompt) -> Prompt:
        return Prompt((), prompt.context[max(0, len(prompt.context) - self.context) :])

    def prefix(self, prompt: Prompt) -> list[int]:
        """The decoder's input up to the first subword to be predicted."""
        return self._joined(self.view(prompt).context)

    def memory(self, prompts: Sequence[Prompt]) -> Memory | None:
        return None

    def encoded(self, engine: Engine, prompts: Sequence[Prompt]) -> tuple[Tensor, list[int]]:
        """For a model with cross-attention: the encoder's rows [N, D], and how many each prompt has. Here h = 0."""
        return torch.zeros(len(prompts), self.width, device=self.device), [1] * len(prompts)

    def start(self, precision: str) -> Decoding:
        return TransformerDecoding(self, self.model.engine(precision))

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        prefixes = [self.prefix(prompt) for prompt in prompts]
        inputs = [[*prefix, *target] for prefix, target in zip(prefixes, targets, strict=True)]
        hidden = self.network.decode(pad(inputs, self.symbols.pad, self.device)[0], self.memory(prompts))
        first = torch.tensor([len(prefix) - 1 for prefix in prefixes], device=self.device)
        positions = first[:, None] + torch.arange(1 + max(map(len, targets)), device=self.device)
        return Prediction(
            hidden.take_along_dim(positions.clamp(max=hidden.size(1) - 1)[..., None], 1), self.network.logits
        )

    def _joined(self, context: Sequence[Ids]) -> list[int]:
        return [self.first_token, *(index for sentence in context for index in (*sentence, self.between))]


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
        self.between, self.window = self.symbols.separator, model.manifest.window

    def view(self, prompt: Prompt) -> Prompt:
        """Unless it was trained otherwise, it sees the sentences to translate and the context that has both sides."""
        given = (self.window.target if self.window else self.context) + 1 - prompt.sentences
        given = max(0, min(given, len(prompt.context), len(prompt.source) - prompt.sentences))
        # A window's target is short only where its source is too, at a document's start.
        is_full = self.window and given + prompt.sentences > self.window.target
        source = prompt.source[-(self.context + 1 if is_full else given + prompt.sentences) :]
        following = prompt.following if self.window and self.window.following else ()
        return Prompt(source, prompt.context[len(prompt.context) - given :], prompt.sentences, following=following)

    def _sources(self, prompts: Sequence[Prompt]) -> list[list[int]]:
        before, (end,), looks_ahead = (
            self.framing.before_source,
            self.framing.after_source,
            self.window and self.window.following,
        )
        windows = ([*view.source, *([view.following] if looks_ahead else [])] for view in map(self.view, prompts))
        return [[*before, *join(window, self.between, end)] for window in windows]

    def memory(self, prompts: Sequence[Prompt]) -> Memory:
        tokens, real = pad(self._sources(prompts), self.symbols.pad, self.device)
        return self.network.remember(self.network.encode(tokens, real), real)

    def encoded(self, engine: Engine, prompts: Sequence[Prompt]) -> tuple[Tensor, list[int]]:
        sources = self._sources(prompts)
        return engine.encode(sources), list(map(len, sources))

    def start(self, precision: str) -> Decoding:
        return (WindowDecoding if self.context else TransformerDecoding)(self, self.model.engine(precision))


def scorer_of(model: Model, role: str, estimate: Estimate | None = None) -> Scorer:
    if estimate:
        return NoContextScorer(model) if estimate == "no-context" else ZeroEncoderScorer(model)
    return TranslationScorer(model) if role == "tm" else LanguageScorer(model, 0 if role == "ilm" else None)
