"""The input and the output of every metric, and helpers that build the output from counts."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from docfuse.errors import UserError
from docfuse.testsets.passages import Passage
from docfuse.testsets.word_lists import WordLists, load_word_lists

Array = NDArray[np.float64]
Links = Sequence[tuple[int, int]]
"""A sentence's word alignment: pairs of a source and a target position, counted in `alignment.tokens`."""


@dataclass(frozen=True)
class Segments:
    """A translation and all that metrics compare it with. Every sequence has one element for each line."""

    hypothesis: Sequence[str]
    references: Sequence[Sequence[str]]
    source: Sequence[str] | None = None
    flipped: Sequence[str] | None = None
    """The references with the other gender."""
    documents: Sequence[Hashable] | None = None
    """The document that each line belongs to."""
    items: Sequence[Passage] | None = None
    """The test item that each line belongs to, which holds its context and its expected words."""
    hypothesis_links: Sequence[Links] | None = None
    reference_links: Sequence[Links] | None = None
    languages: tuple[str, str] = ("en", "de")
    words: WordLists = field(default_factory=load_word_lists)
    comet_model: str | None = None
    """The model that the COMET metrics use, if not their default."""

    def __post_init__(self) -> None:
        for lines in (*self.references, self.source, self.flipped):
            if lines is not None and len(lines) != len(self.hypothesis):
                raise UserError(f"{len(self.hypothesis)} translations for {len(lines)} lines; they must match")

    def spans(self) -> list[range]:
        """The range of line numbers of each document."""
        starts = [n for n, name in enumerate(self.documents or [0]) if n == 0 or name != (self.documents or [])[n - 1]]
        return [range(start, end) for start, end in pairwise([*starts, len(self.hypothesis)])]

    def triples(self) -> Iterator[tuple[str, str, str]]:
        """Each line's source, hypothesis and first reference."""
        return zip(self.required("source"), self.hypothesis, self.references[0], strict=True)

    def signed(self, name: str, section: str) -> str:
        """The signature of a metric that uses a section of the word lists."""
        return f"{name}|{'-'.join(self.languages)}|{self.words.version(section, self.languages)}"

    def required(self, name: str) -> Sequence[str]:
        lines = getattr(self, name)
        if lines is None:
            raise UserError(f"this metric needs the {name} text; give it with --{name}")
        return lines


@dataclass(frozen=True)
class Measurement:
    statistics: Array
    """[segments, ...]: each segment's statistics, which can be summed over any subset of the segments."""
    aggregate: Callable[[Array], float]
    """Turns summed statistics into the score, or into NaN if the score is undefined."""
    signature: str
    details: dict[str, Any] = field(default_factory=dict)
    needs_whole_documents: bool = False
    """True if the bootstrap may draw only whole documents."""

    @property
    def value(self) -> float:
        return self.aggregate(self.statistics.sum(axis=0))


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else math.nan


def mean_percent(values: Sequence[float], signature: str, details: dict[str, Any]) -> Measurement:
    return share([(value, 1) for value in values], signature, details)


def share(counts: Sequence[tuple[float, float]] | Array, signature: str, details: dict[str, Any]) -> Measurement:
    """The percentage of hits, given each segment's number of hits and of cases."""
    return Measurement(np.array(counts, dtype=float), lambda totals: _percent(*totals), signature, details)


def f1(counts: Sequence[tuple[int, int, int]], signature: str) -> Measurement:
    """F1 in percent, given each segment's number of matches, of hypothesis words and of reference words."""
    statistics = np.array(counts, dtype=float)
    totals = statistics.sum(axis=0).astype(int).tolist()
    details = dict(zip(("matches", "in_hypothesis", "in_reference"), totals, strict=True))
    return Measurement(statistics, lambda t: _percent(2 * t[0], t[1] + t[2]), signature, details)


def breakdowns(right: Sequence[bool], labels: Sequence[Mapping[str, str]]) -> dict[str, dict[str, dict[str, float]]]:
    """The accuracy and the number of items for each kind of label (such as distance) and each of its values."""
    groups: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for is_right, item in zip(right, labels, strict=True):
        for kind, label in item.items():
            groups[kind][label].append(is_right)
    return {
        kind: {label: {"score": 100 * fmean(found), "items": len(found)} for label, found in sorted(group.items())}
        for kind, group in groups.items()
    }
