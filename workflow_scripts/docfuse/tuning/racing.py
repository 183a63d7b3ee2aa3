"""Racing, a cheaper grid search: each round scores the remaining points on more sentences, and drops the worst."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from docfuse.metrics.base import Array
from docfuse.metrics.overlap import bleu_of
from docfuse.search.settings import RACING_ROUNDS, Point
from docfuse.tuning.sheet import Sample

TIE = 1e-9  # points whose BLEU is this close count as equal
SPREADING_ROUNDS = 2  # their samples may hold no sentence that needs context, so any part of a tie may hold the best
_FIRST_BEAM = 2  # most points of a full grid write junk up to the length limit, and a narrow beam reveals that too
_CLEARLY = 3.0  # a point this many standard errors behind the leader is dropped


@dataclass(frozen=True)
class Round:
    """One round of a race: the sentences that are translated, and the beam size for them."""

    sample: Sample
    beam: int
    most: int | None
    """The most points that go on into the round. With None all do, and the leader's neighbours join them."""

    @property
    def sentences(self) -> int:
        return sum(size for _, size in self.sample)


def rounds(lengths: Sequence[int], points: int, beam: int, seed: int) -> list[Round]:
    """Plan the rounds for documents of these `lengths`.

    The documents are shuffled once. Each round scores a longer start of that order, and the last round scores it all.
    """
    order = random.Random(seed).sample(range(len(lengths)), len(lengths))
    found: list[Round] = []
    for number, (share, least, most) in enumerate(RACING_ROUNDS):
        wanted = max(round(share * sum(lengths)), least)
        sample, missing = [], wanted
        for document in order:
            if missing > 0:
                # A document that is cut must be decoded again in a later round, so it is cut only if it is far too
                # long.
                whole = lengths[document] - missing <= wanted // 2
                sample.append((document, lengths[document] if whole else missing))
                missing -= lengths[document]
        found.append(Round(sample, beam if number else min(beam, _FIRST_BEAM), most and min(most, points)))
    return found


def survivors(statistics: Array, most: int, positions: Array | None = None) -> list[int]:
    """Return the points that go on: at most `most` of the best, and none that is clearly behind the leader.

    `statistics` [points, sentences, 10] are BLEU's. Points that tie usually wrote the same translations, and often fail
    together later. So they take at most half of the places while there are others. Those that go on are the middle of
    the tie if the points' `positions` [points, 3] are given, and else are spread evenly through the grid.
    """
    bleu = np.array([bleu_of(totals) for totals in statistics.sum(axis=1)])
    leader = int(bleu.argmax())
    differences = (shares := _contributions(statistics, bleu)) - shares[leader]
    error = differences.std(axis=1) * np.sqrt(statistics.shape[1])
    close = np.flatnonzero(bleu[leader] - bleu <= _CLEARLY * error + TIE)
    close = close[np.argsort(-bleu[close], kind="stable")]
    thin = _spread if positions is None else partial(_middle, positions)
    kept, spare = list[int](), list[int]()
    for tied in np.split(close, np.flatnonzero(-np.diff(bleu[close]) > TIE) + 1):
        kept += (chosen := thin(tied.tolist(), min((most + 1) // 2, most - len(kept))))
        spare += sorted({*tied.tolist()} - {*chosen})
    return sorted(kept + thin(spare, most - len(kept)))


def _spread(points: list[int], most: int) -> list[int]:
    """Choose at most `most` of the points, evenly spaced."""
    count = min(most, len(points))
    return [points[(2 * place + 1) * len(points) // (2 * count)] for place in range(count)]


def _middle(positions: Array, points: list[int], most: int) -> list[int]:
    """Choose the `most` points that are nearest to the mean of them all.

    Worse points begin just beyond the edge of a tie, so a point at the edge is the likeliest to fail on more text.
    """
    offsets = len(points) * positions[points] - positions[points].sum(axis=0)  # whole numbers, equal on any machine
    return [points[place] for place in np.argsort((offsets**2).sum(axis=1), kind="stable")[:most]]


def grid_positions(points: Sequence[Point]) -> Array:
    """Return each point's position [points, 3] in the grid, counted in steps along each axis."""
    return np.stack([np.unique(axis, return_inverse=True)[1] for axis in zip(*points, strict=True)], axis=1)


def neighbours(positions: Array, leaders: list[int]) -> list[int]:
    """Return the points within one step, on every axis, of the leader. Of `leaders` that tie, the middle one counts.

    A small sample can drop the best point, but seldom all the points near it.
    """
    (centre,) = _middle(positions, leaders, 1)
    return np.flatnonzero(abs(positions - positions[centre]).max(axis=1) <= 1).tolist()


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
