"""Racing: which sentences each round scores, and which points go on to the next."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from docfuse.metrics.base import Array
from docfuse.metrics.overlap import bleu_of
from docfuse.search.settings import RACING_ROUNDS, Point
from docfuse.tuning.sheet import Sample

_LEAST_SENTENCES = 24  # in the first round, and so many more in each later one
_FIRST_BEAM = 2  # most points of a full grid write junk up to the length limit, which a narrow beam shows as well
_CLEARLY = 3.0  # standard errors behind the leader


@dataclass(frozen=True)
class Round:
    sample: Sample
    beam: int
    most: int
    """Of the points that take part."""

    @property
    def sentences(self) -> int:
        return sum(size for _, size in self.sample)


def rounds(lengths: Sequence[int], points: int, beam: int, seed: int) -> list[Round]:
    """Each scores the start of one seeded order of the documents, and the last ones score them all."""
    order = random.Random(seed).sample(range(len(lengths)), len(lengths))
    found: list[Round] = []
    for number, (share, most) in enumerate(RACING_ROUNDS):
        wanted = max(round(share * sum(lengths)), _LEAST_SENTENCES * (number + 1))
        sample, missing = [], wanted
        for document in order:
            if missing > 0:
                # A document that is cut is decoded again when it grows, so only one that is far too long is.
                whole = lengths[document] - missing <= wanted // 2
                sample.append((document, lengths[document] if whole else missing))
                missing -= lengths[document]
        found.append(Round(sample, beam if number else min(beam, _FIRST_BEAM), most or points))
    return found


def survivors(statistics: Array, most: int) -> list[int]:
    """Of points with statistics [points, sentences, 10], the `most` best that are not clearly behind the leader.

    Points that tie wrote the same, and often fail together. So they take at most half of the places while there are
    others, and those that go on are spread through the grid.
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
    count = min(most, len(points))
    return [points[(2 * place + 1) * len(points) // (2 * count)] for place in range(count)]


def neighbours(points: Sequence[Point], centre: int) -> list[int]:
    """The points within one step of it on every axis. A small sample can drop the best, but seldom all near it."""
    steps = np.stack([np.unique(axis, return_inverse=True)[1] for axis in zip(*points, strict=True)], axis=1)
    return np.flatnonzero(abs(steps - steps[centre]).max(axis=1) <= 1).tolist()


def _contributions(statistics: Array, bleu: Array) -> Array:
    """Each sentence's part [points, sentences] in its point's BLEU, to first order."""
    totals = statistics.sum(axis=1).clip(min=1)
    length, reference = totals[:, :1], totals[:, 1:2]
    short = length < reference
    gradient = np.hstack(
        [short * reference / length**2, short * -1 / length, 0.25 / totals[:, 2:6], -0.25 / totals[:, 6:]]
    )
    return bleu[:, None] * np.einsum("psk,pk->ps", statistics, gradient)
