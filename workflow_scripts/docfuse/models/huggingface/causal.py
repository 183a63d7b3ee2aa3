"""A Hugging Face causal LM as the document LM: subword by subword in its own vocabulary, or as a scorer of text."""

from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from docfuse.errors import UserError
from docfuse.models.huggingface.causal_engine import CausalEngine, CausalNetwork
from docfuse.models.huggingface.hub import positions_of
from docfuse.models.huggingface.prefixes import PrefixTrees
from docfuse.models.manifest import Usage
from docfuse.models.native.decoding import TransformerDecoding
from docfuse.models.scorer import Decoding, Ids, Prediction, Prompt, Text
from docfuse.subwords.vocabulary import Vocabulary

# A low estimate of a sentence's tokens, so that the token budget, and not a count of sentences, limits the context.
_SHORT_SENTENCE = 4
# Put before a text while it is encoded, so that the tokenizer keeps the space that the text begins with.
_ANY_WORD = "a"


class CausalScorer:
    """A causal LM that reads one sentence a line, after the last `context_tokens` tokens of the document."""

    refills = True

    def __init__(
        self, network: CausalNetwork, vocabulary: Vocabulary, usage: Usage, context_tokens: int, kind: str
    ) -> None:
        self.usage = usage  # its running text and neutral context apply only to the scoring of text by `reader`
        self.network, self.vocabulary, self.symbols, self.kind = network, vocabulary, vocabulary.symbols, kind
        self.context_tokens, self.context = context_tokens, -(-context_tokens // _SHORT_SENTENCE)
        self.width, self.cache_bytes = network.width, 4 * 2 * network.key_width * network.layers
        self.first_token = self.symbols.bos
        self.positions = positions_of(network.module.config, 2048)

    def view(self, prompt: Prompt) -> Prompt:
        """Keep the context's last `context_tokens` tokens, as one sequence. The oldest sentence may be cut."""
        tokens = [token for sentence in prompt.context for token in (*sentence, self.symbols.eos)]
        kept = tokens[max(0, len(tokens) - self.context_tokens) :]
        return Prompt((), (tuple(kept[:-1]),) if kept else ())

    def prefix(self, prompt: Prompt) -> list[int]:
        """Return the LM's input up to the first subword to be predicted."""
        context = tuple(token for line in self.view(prompt).context for token in (*line, self.symbols.eos))
        return [self.first_token, *self.network.ends.as_written(context)]

    def start(self, precision: str) -> Decoding:
        return _Decoding(self, CausalEngine(self.network, precision))

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        engine = CausalEngine(self.network, "fp32")
        sequences = [self.fitted(self.prefix(prompt), target) for prompt, target in zip(prompts, targets, strict=True)]
        states = PrefixTrees(engine).states(None, sequences)
        return Prediction(pad_sequence(states, batch_first=True), engine.logits)

    def fitted(self, prefix: Sequence[int], target: Ids) -> tuple[Ids, Ids]:
        """Return the prefix and the target, after checking that together they fit the LM's positions."""
        if len(prefix) + len(target) > self.positions:
            raise UserError(f"a sentence and its context exceed the LM's {self.positions} positions; split the line")
        return tuple(prefix), target

    def reader(self, precision: str) -> "_TextReader":
        return _TextReader(self, precision)


class _Decoding(TransformerDecoding):
    engine: CausalEngine

    def __init__(self, scorer: CausalScorer, engine: CausalEngine) -> None:
        super().__init__(scorer, engine)
        self._last = torch.zeros(0, scorer.network.width, device=engine.device)  # the last step's states [N, D]

    def step(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Prediction:
        before, self._last = self._last[rows], self._hidden(rows, tokens, prompts)
        # The logits are more than one linear layer's output (see `CausalEngine.logits`), so no `linear` is passed.
        return Prediction(self.engine.with_gains(self._last, before, tokens), self.engine.logits)


class _TextReader:
    """Scores texts during one search, and remembers each score until `keep` drops the text's owner."""

    def __init__(self, scorer: CausalScorer, precision: str) -> None:
        self._scorer, self._trees = scorer, PrefixTrees(CausalEngine(scorer.network, precision))
        self._prefix = lru_cache(4096)(self._encode_context)
        self._known: dict[Hashable, dict[Text, float]] = {}

    def _encode_context(self, lines: tuple[str, ...]) -> Ids:
        scorer = self._scorer
        if scorer.usage.neutral_context and not any(lines):
            lines = (scorer.usage.neutral_context,)
        if scorer.usage.running_text:
            return (scorer.first_token, *scorer.vocabulary.encode(" ".join(lines))[-scorer.context_tokens :])
        return tuple(scorer.prefix(Prompt((), tuple(tuple(scorer.vocabulary.encode(line)) for line in lines))))

    def _encode_words(self, text: Text) -> list[int]:
        encode = self._scorer.vocabulary.encode
        if self._scorer.usage.running_text and len(self._prefix(text.context)) > 1:
            return encode(f"{_ANY_WORD} {text.words}")[len(encode(_ANY_WORD)) :]
        return encode(text.words)

    @torch.no_grad()
    def log_probs(self, texts: Sequence[Text]) -> list[float]:
        scorer, requests = self._scorer, {}
        for text in texts:
            if text not in self._known.setdefault(text.owner, {}) and text not in requests:
                target = (*self._encode_words(text), *[scorer.symbols.eos] * text.is_whole)
                if target:
                    requests[text] = (text.owner, *scorer.fitted(self._prefix(text.context), target))
        if requests:
            for text, score in zip(requests, self._trees.log_probs(list(requests.values())), strict=True):
                self._known[text.owner][text] = score
        return [self._known[text.owner].get(text, 0.0) for text in texts]

    def keep(self, owners: Collection[Hashable]) -> None:
        self._trees.keep(owners)
        self._known = {owner: known for owner, known in self._known.items() if owner in owners}
