"""Fusion with an LM of another vocabulary, which scores text instead of subwords.

    score = sum of log p_TM, at its scale and renormalised  +  l1 log p_LM(text | context)  -  l2 log p_LM(text)

A hypothesis's text is all that it has written, even half a word, and at its end the whole line. Each step adds the
change in that term, so a finished hypothesis has exactly the LM's score for its text, however the LM cut the
beginnings on the way.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from docfuse.models.scorer import Ids, Prompt, Text
from docfuse.search.fusion import Static
from docfuse.search.system import System


class TextFusion:
    """Computes the LM's term of the score, the last two summands above, during one search."""

    def __init__(self, system: System, precision: str) -> None:
        assert system.models.text and isinstance(system.rule, Static)
        self._reader, self._points = system.models.text.lm.reader(precision), system.rule.points.tolist()
        self._vocabulary = vocabulary = system.models.vocabulary
        self._decode = lru_cache(2**14)(vocabulary.decode)

    def scores(self, hypotheses: Sequence[tuple[Prompt, Ids]]) -> list[float]:
        """Return the LM's term for each prompt and its subwords so far."""
        terms = [self._terms(prompt, tokens) for prompt, tokens in hypotheses]
        found = iter(self._reader.log_probs([text for own in terms for _, text in own]))
        return [sum(scale * next(found) for scale, _ in own) for own in terms]

    def rescored(self, prompts: Sequence[Prompt], histories: np.ndarray, is_real: np.ndarray) -> np.ndarray:
        """Return the terms [G, C] of C candidates. `histories` [G, C, T] has their subwords, newest first, then -1."""
        rows = histories[is_real].tolist()
        tokens = (tuple(token for token in reversed(row) if token >= 0) for row in rows)
        owners = (prompts[index] for index in is_real.nonzero()[0].tolist())
        terms = np.zeros(is_real.shape, np.float32)
        terms[is_real] = self.scores(list(zip(owners, tokens, strict=True)))
        return terms

    def increments(self, prompt: Prompt, tokens: Ids) -> tuple[list[float], dict[str, list[float]]]:
        """Return what each subword adds to the term, and to the LM's log-probability with and without context."""
        beginnings = [tokens[: n + 1] for n in range(len(tokens))]
        changes = {}
        for role, seen in (("lm", prompt), ("ilm", Prompt(prompt.source))):
            totals = self._reader.log_probs([self._text(seen, beginning) for beginning in beginnings])
            changes[role] = [after - before for before, after in pairwise([0.0, *totals])]
        _, added, subtracted = self._points[prompt.variant]
        return [added * lm - subtracted * ilm for lm, ilm in zip(*changes.values(), strict=True)], changes

    def keep(self, prompts: Collection[Prompt]) -> None:
        """Let the LM's cache forget everything but these prompts."""
        self._reader.keep({prompt.source for prompt in prompts})

    def _text(self, prompt: Prompt, tokens: Ids) -> Text:
        is_whole = tokens[-1] == self._vocabulary.symbols.eos
        words = self._decode(tokens)
        if not is_whole:
            words = words.rstrip("\ufffd")  # a character of which only the first bytes have been written
        return Text(prompt.source, tuple(map(self._decode, prompt.context)), words, is_whole)

    def _terms(self, prompt: Prompt, tokens: Ids) -> list[tuple[float, Text]]:
        """Return the texts to score, with and without context, each with its signed scale."""
        (_, added, subtracted), text = self._points[prompt.variant], self._text(prompt, tokens)
        scales: dict[tuple[str, ...], float] = {(): -subtracted}
        scales[text.context] = scales.get(text.context, 0) + added  # without context, equal scales cancel
        return [(scale, text._replace(context=lines)) for lines, scale in scales.items() if scale]
