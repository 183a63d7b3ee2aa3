"""Which words of a translation belong to a stretch of its source. It asks the TM for scores, so any TM will do.

The TM scores the translation twice: once reading only the stretch, and once reading the sentence without it. A word
that it finds likelier after the first belongs to the stretch.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch

from docfuse.corpus.orthography import UNSPACED
from docfuse.models.ensemble import Ensemble
from docfuse.models.scorer import Prompt
from docfuse.search.forced import Example, force, forcing_batches, scores_at
from docfuse.search.prompts import source_limit

WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\ufffd])+|\S")
_MOST = 6.0  # nats that one word can count, either way
_MARGIN = 0.25  # nats; a word that both readings predict alike, as "Sie" after "Klicken", stays outside
_COPIED = 3.0  # for a word that the source has only inside the stretch, and against one that it has only outside


class Stretch(NamedTuple):
    source: str
    start: int
    end: int
    translation: str


def affinities(models: Ensemble, stretches: Sequence[Stretch]) -> list[list[float]]:
    """For each stretch, a score for each `WORD` of the translation, which is positive if the word belongs to it."""
    models = models.only("tm")
    targets = {each.translation: _subwords(models, each.translation) for each in stretches}
    pairs = [
        [_example(models, source, targets[each.translation][0]) for source in _inside_and_outside(each)]
        for each in stretches
    ]
    scores = _log_probs(models, [example for pair in pairs for example in pair])
    result = []
    for stretch, (inside, outside) in zip(stretches, pairs, strict=True):
        words = WORD.findall(stretch.translation)
        sums = [-_MARGIN] * len(words)
        for word, one, other in zip(targets[stretch.translation][1], scores[inside], scores[outside], strict=False):
            sums[word] += one - other
        own, others = (set(WORD.findall(text.casefold())) for text in _inside_and_outside(stretch))
        copied = [(word.casefold() in own) - (word.casefold() in others) for word in words]
        result.append([max(-_MOST, min(total, _MOST)) + _COPIED * c for total, c in zip(sums, copied, strict=True)])
    return result


def _inside_and_outside(stretch: Stretch) -> tuple[str, str]:
    source, start, end, _ = stretch
    return source[start:end].strip(), " ".join(f"{source[:start]} {source[end:]}".split())


def _example(models: Ensemble, source: str, target: tuple[int, ...]) -> Example:
    return Example(Prompt((tuple(models.vocabulary.encode_source(source or "."))[: source_limit(models)],)), target)


def _subwords(models: Ensemble, translation: str) -> tuple[tuple[int, ...], list[int]]:
    """The translation's subwords, as far as the model can read them, and the word that each belongs to."""
    vocabulary, starts = models.vocabulary, [word.start() for word in WORD.finditer(translation)]
    ids, owners = [], []
    for chunk in re.finditer(r"\S{1,200}", translation):
        own = vocabulary.encode(chunk[0])
        ends = accumulate((len(vocabulary.decode(own[:size])) for size in range(1, len(own) + 1)), max)
        ids += own
        owners += [bisect_right(starts, chunk.start() + min(max(end, 1), len(chunk[0])) - 1) - 1 for end in ends]
    return tuple(ids[: models.max_positions - 2]), owners[: models.max_positions - 2]


@torch.no_grad()
def _log_probs(models: Ensemble, examples: Sequence[Example]) -> dict[Example, list[float]]:
    found: dict[Example, list[float]] = {}
    for batch in forcing_batches(models, dict.fromkeys(examples)):
        predictions, tokens, _ = force(models, batch)
        found |= dict(zip(batch, scores_at(predictions["tm"].log_probs, tokens).tolist(), strict=True))
    return found
