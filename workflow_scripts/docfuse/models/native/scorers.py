"""Our transformer as a scorer: the TM, the document LM, and the estimates of the internal LM."""

from collections.abc import Sequence

import torch
from torch import Tensor

from docfuse.models.manifest import Estimate, Framing
from docfuse.models.native.decoding import Encoder, TransformerDecoding, WindowDecoding
from docfuse.models.native.folder import Model
from docfuse.models.native.transformer import Memory
from docfuse.models.scorer import Decoding, Ids, Prediction, Prompt, Scorer, pad
from docfuse.subwords.vocabulary import join


class LanguageScorer:
    """A language model, p(e_i | e_0..e_(i-1), context). The other scorers here are variations of it."""

    kind, refills = "model", True

    def __init__(self, model: Model, context: int | None = None) -> None:
        self.model, self.network, self.symbols = model, model.network, model.vocabulary.symbols
        self.context = model.manifest.context if context is None else context
        self.device = model.network.embedding.device
        architecture = model.manifest.architecture
        self.width = architecture.width
        self.cache_bytes = 4 * 2 * architecture.attention_width * architecture.decoder_layers
        self.between = self.symbols.eos
        self.framing = model.framing or Framing(after_source=[self.symbols.eos], before_target=[self.symbols.start])
        self.first_token = self.framing.before_target[0]

    def view(self, prompt: Prompt) -> Prompt:
        return Prompt((), prompt.context[max(0, len(prompt.context) - self.context) :])

    def prefix(self, prompt: Prompt) -> list[int]:
        """Return the decoder's input up to the first subword to be predicted: the start symbols and the context."""
        context = self.view(prompt).context
        return [*self.framing.before_target, *(index for sentence in context for index in (*sentence, self.between))]

    def memory(self, prompts: Sequence[Prompt]) -> Memory | None:
        """Return the encoded sources for `force`, or None for a model without cross-attention."""
        return None

    def encoded(self, engine: Encoder, prompts: Sequence[Prompt]) -> tuple[Tensor, list[int]]:
        """Return the encoder's states [N, D] for search, and how many belong to each prompt.

        Only a model with cross-attention is asked. The default is one state of zeros, which is the h = 0 estimate.
        """
        return torch.zeros(len(prompts), self.width, device=self.device), [1] * len(prompts)

    def source_length(self, prompt: Prompt) -> int:
        """Return how many states `encoded` gives for the prompt."""
        return 1

    def start(self, precision: str) -> Decoding:
        return TransformerDecoding(self, self.model.engine(precision))

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        prefixes = [self.prefix(prompt) for prompt in prompts]
        inputs = [[*prefix, *target] for prefix, target in zip(prefixes, targets, strict=True)]
        hidden = self.network.decode(pad(inputs, self.symbols.pad, self.device)[0], self.memory(prompts))
        first = torch.tensor([len(prefix) - 1 for prefix in prefixes], device=self.device)
        positions = first[:, None] + torch.arange(1 + max(map(len, targets)), device=self.device)
        positions = positions.clamp(max=hidden.size(1) - 1)
        return Prediction(hidden.take_along_dim(positions[..., None], 1), self.network.logits)


class NoContextScorer(LanguageScorer):
    """The document LM without its context (Jean & Cho 2020; Sugiyama & Yoshinaga 2021)."""

    kind = "no-context"

    def __init__(self, model: Model) -> None:
        super().__init__(model, context=0)


class ZeroEncoderScorer(LanguageScorer):
    """The h = 0 estimate of the internal LM: a TM whose encoder outputs are all zero (appendix A.3).

    Attending to one zero vector gives the same as attending to many, so the source has a single position.
    """

    kind = "zero"

    def __init__(self, model: Model) -> None:
        super().__init__(model, context=0)

    def memory(self, prompts: Sequence[Prompt]) -> Memory:
        zeros = torch.zeros(len(prompts), 1, self.width, device=self.device)
        return self.network.remember(zeros, torch.ones_like(zeros[..., 0], dtype=torch.bool))


class TranslationScorer(LanguageScorer):
    """The TM, p(e_i | e_0..e_(i-1), F). For a document TM, F and E are windows of sentences joined by the separator."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.between, self.window = self.symbols.separator, model.manifest.window

    def view(self, prompt: Prompt) -> Prompt:
        """Keep the sentences to translate, and the earlier sentences that are known on both sides.

        A TM with a `Window` may read more source than target context, and the next source sentence.
        """
        # `given` is the number of earlier target sentences that the TM reads.
        given = (self.window.target if self.window else self.context) + 1 - prompt.sentences
        given = max(0, min(given, len(prompt.context), len(prompt.source) - prompt.sentences))
        # In training, a window's target was short only at a document's start, where its source was short too.
        is_full = self.window and given + prompt.sentences > self.window.target
        source = prompt.source[-(self.context + 1 if is_full else given + prompt.sentences) :]
        following = prompt.following if self.window and self.window.following else ()
        return Prompt(source, prompt.context[len(prompt.context) - given :], prompt.sentences, following=following)

    def _sources(self, prompts: Sequence[Prompt]) -> list[list[int]]:
        """Return the encoder's input for each prompt."""
        (end, *after), looks_ahead = self.framing.after_source, self.window and self.window.following
        windows = ([*view.source, *([view.following] if looks_ahead else [])] for view in map(self.view, prompts))
        return [[*self.framing.before_source, *join(window, self.between, end), *after] for window in windows]

    def memory(self, prompts: Sequence[Prompt]) -> Memory:
        tokens, real = pad(self._sources(prompts), self.symbols.pad, self.device)
        return self.network.remember(self.network.encode(tokens, real), real)

    def encoded(self, engine: Encoder, prompts: Sequence[Prompt]) -> tuple[Tensor, list[int]]:
        sources = self._sources(prompts)
        return engine.encode(sources), list(map(len, sources))

    def source_length(self, prompt: Prompt) -> int:
        return len(self._sources([prompt])[0])

    def start(self, precision: str) -> Decoding:
        return (WindowDecoding if self.context else TransformerDecoding)(self, self.model.engine(precision))


def scorer_of(model: Model, role: str, estimate: Estimate | None = None) -> Scorer:
    """Return the scorer for a model in this role, or for an `estimate` of the internal LM made from it."""
    if estimate:
        return NoContextScorer(model) if estimate == "no-context" else ZeroEncoderScorer(model)
    return TranslationScorer(model) if role == "tm" else LanguageScorer(model, 0 if role == "ilm" else None)
