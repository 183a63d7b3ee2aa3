"""Racing, a cheaper grid search: each round scores the remaining points on more sentences, and drops the worst."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docfuse.metrics.base import Array
from docfuse.metrics.overlap import bleu_of
from docfuse.search.settings import RACING_ROUNDS, Point
from docfuse.tuning.sheet import Sample

_LEAST_SENTENCES = 24  # the first round scores at least this many, and each later round at least this many more
_FIRST_BEAM = 2  # most points of a full grid write junk up to the length limit, and a narrow beam reveals that too
_CLEARLY = 3.0  # a point this many standard errors behind the leader is dropped


@dataclass(frozen=True)
class Round:
    """One round of a race: the sentences that are translated, and the beam size for them."""

    sample: Sample
    beam: int
    most: int
    """The most points that take part in the round."""

    @property
    def sentences(self) -> int:
        return sum(size for _, size in self.sample)


def rounds(lengths: Sequence[int], points: int, beam: int, seed: int) -> list[Round]:
    """Plan the rounds for documents of these `lengths`.

    The documents are shuffled once. Each round scores a longer start of that order, and the last rounds score it all.
    """
    order = random.Random(seed).sample(range(len(lengths)), len(lengths))
    found: list[Round] = []
    for number, (share, most) in enumerate(RACING_ROUNDS):
        wanted = max(round(share * sum(lengths)), _LEAST_SENTENCES * (number + 1))
        sample, missing = [], wanted
        for document in order:
            if missing > 0:
                # A document that is cut must be decoded again in a later round, so it is cut only if it is far too
                # long.
                whole = lengths[document] - missing <= wanted // 2
                sample.append((document, lengths[document] if whole else missing))
                missing -= lengths[document]
        found.append(Round(sample, beam if number else min(beam, _FIRST_BEAM), most or points))
    return found


def survivors(statistics: Array, most: int) -> list[int]:
    """Return the points that go on: at most `most` of the best, and none that is clearly behind the leader.

    `statistics` [points, sentences, 10] are BLEU's. Points that tie usually wrote the same translations, and often fail
    together later. So they take at most half of the places while there are others, and those that go on are spread
    evenly through the grid.
    """
    bleu = np.array([bleu_of(totals) for totals in statistics.sum(axis=1)])
    leader = int(bleu.argmax())
    differences = (shares := _contributions(statistics, bleu)) - shares[leader]
    error = differences.std(axis=1) * np.sqrt(statistics.shape[1])
    close = np.flatnonzero(bleu[leader] - bleu <= _CLEARLY * error + 1e-9)
    close = close[np.argsort(-bleu[close], kind="stable")]
    kept, spare = list[int](), list[int]()
    for tied in np.split(close, np.flatnonzero(-np.diff(bleu[close]) > 1e-9) + 1):
        kept += (chosen := _spread(tied.tolist(), min((most + 1) // 2, most - len(kept))))
        spare += sorted({*tied.tolist()} - {*chosen})
    return sorted(kept + _spread(spare, most - len(kept)))


def _spread(points: list[int], most: int) -> list[int]:
    """Choose at most `most` of the points, evenly spaced."""
    count = min(most, len(points))
    return [points[(2 * place + 1) * len(points) // (2 * count)] for place in range(count)]


def neighbours(points: Sequence[Point], centre: int) -> list[int]:
    """Return the points within one grid step of `centre` on every axis.

    A small sample can drop the best point, but seldom all the points near it.
    """
    steps = np.stack([np.unique(axis, return_inverse=True)[1] for axis in zip(*points, strict=True)], axis=1)
    return np.flatnonzero(abs(steps - steps[centre]).max(axis=1) <= 1).tolist()


def _contributions(statistics: Array, bleu: Array) -> Array:
    """Return each sentence's contribution [points, sentences] to its point's BLEU, to first order.

    The 10 statistics are the hypothesis length, the reference length, 4 counts of matching n-grams and 4 of all
    n-grams.
    """
    totals = statistics.sum(axis=1).clip(min=1)
    length, reference = totals[:, :1], totals[:, 1:2]
    short = length < reference
    brevity = [short * reference / length**2, short * -1 / length]
    gradient = np.hstack([*brevity, 0.25 / totals[:, 2:6], -0.25 / totals[:, 6:]])  # of log BLEU
    return bleu[:, None] * np.einsum("psk,pk->ps", statistics, gradient)
