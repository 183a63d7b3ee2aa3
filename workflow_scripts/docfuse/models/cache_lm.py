"""A cache LM (Kuhn & De Mori 1990), which needs no training:

    p(e | previous subword, earlier output) = (1 - w) p_background(e) + w p_cache(e | previous subword)

With the background as the internal LM, fusion adds log(1 - w + w p_cache / p_background). That favours a rare word
that came before, and hardly a common one.
"""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from docfuse.models.scorer import Decoding, Ids, Prediction, Prompt, Scorer, pad
from docfuse.subwords.vocabulary import Vocabulary

SENTENCES = 20  # how many earlier output sentences the cache holds
WEIGHT = 0.1  # w in the formula above


class CacheScorer:
    """The cache LM as a scorer. Its hidden state is the background LM's state followed by p_cache [V]."""

    kind, context = "cache", SENTENCES

    def __init__(self, background: Scorer, vocabulary: Vocabulary, device: torch.device) -> None:
        self.background, self.device, self.end = background, device, vocabulary.symbols.eos
        self.width, self.cache_bytes = background.width + len(vocabulary), background.cache_bytes
        self.refills = background.refills
        self._starts_word = torch.tensor([vocabulary.starts_word(n) for n in range(len(vocabulary))], device=device)

    def view(self, prompt: Prompt) -> Prompt:
        return Prompt((), prompt.context[-SENTENCES:])

    def texts(self, prompts: Sequence[Prompt], width: int = 0) -> Tensor:
        """Return the earlier output as ids [N, L], with the end symbol before each sentence and as padding."""
        rows = [[token for line in self.view(p).context for token in (self.end, *line)] for p in prompts]
        return pad([[*row, *[self.end] * max(2, width - len(row))] for row in rows], self.end, self.device)[0]

    def predict(self, background: Prediction, texts: Tensor, previous: Tensor) -> Prediction:
        """Mix the background LM's prediction with the cache of the earlier output `texts`.

        Half of p_cache goes to the subwords that start a word in `texts`, and half to those that follow the subword
        `previous` there.
        """
        before, after = texts[..., :-1], texts[..., 1:]
        cache = torch.zeros(*previous.shape, len(self._starts_word), device=self.device)
        for counted in (self._starts_word[after], (before == previous[..., None]) & (after != self.end)):
            cache.scatter_add_(-1, after, counted / counted.sum(dim=-1, keepdim=True).clamp(min=1))
        cache /= cache.sum(dim=-1, keepdim=True).clamp(min=1)
        hidden = torch.cat([background.hidden, cache], dim=-1)
        return Prediction(hidden, partial(_mixed, background, self.background.width))

    def start(self, precision: str) -> Decoding:
        return _Decoding(self, self.background.start(precision))

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        previous = pad([(self.end, *target) for target in targets], self.end, self.device)[0]
        texts = self.texts(prompts)[:, None].expand(-1, previous.size(1), -1)
        return self.predict(self.background.force(prompts, targets), texts, previous)


def _mixed(background: Prediction, width: int, hidden: Tensor) -> Tensor:
    """Return log((1 - w) p_background + w p_cache). With an empty cache this is the background LM alone."""
    log_probs = background.output_layer(hidden[..., :width].contiguous()).log_softmax(dim=-1)
    cache = hidden[..., width:]
    return torch.logaddexp(log_probs + (1 - WEIGHT * cache.sum(dim=-1, keepdim=True)).log(), (WEIGHT * cache).log())


class _Decoding:
    def __init__(self, scorer: CacheScorer, background: Decoding) -> None:
        self._scorer, self._background, self._texts = scorer, background, scorer.texts([Prompt(())])[:0]

    def step(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Prediction:
        scorer, texts = self._scorer, self._texts[rows]
        if prompts:
            begun = scorer.texts(prompts, texts.size(1))
            widened = torch.nn.functional.pad(texts, (0, begun.size(1) - texts.size(1)), value=scorer.end)
            texts = torch.cat([widened, begun])
        self._texts, previous = texts, torch.cat([tokens.long(), rows.new_full((len(prompts),), scorer.end)])
        return scorer.predict(self._background.step(rows, tokens, prompts), texts, previous)
