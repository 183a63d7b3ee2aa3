"""Pronoun F1 and formality F1 (Herold & Ney 2023a), from word lists instead of taggers."""

import math
import re
from dataclasses import dataclass

import numpy as np

from docfuse.metrics.base import Array, Measurement, Segments


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split(" "))


NEUTER = _words("it its itself")
FEMALE = _words("she her hers herself")
PLURAL = _words("they them their theirs themselves")
SECOND_PERSON = _words("you your yours yourself yourselves")

_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class WordClass:
    words: frozenset[str]
    unless: frozenset[str] = frozenset()
    """English words that the same German could translate; with one in the source the class is not counted."""
    cased: bool = False


@dataclass(frozen=True)
class Phenomenon:
    name: str
    triggers: frozenset[str]
    classes: tuple[WordClass, ...]

    def counts(self, source: str, german: str) -> list[int]:
        english = set(_LETTERS.findall(source.lower()))
        words = _LETTERS.findall(german) if english & self.triggers else []
        return [
            0 if english & c.unless else sum((word if c.cased else word.lower()) in c.words for word in words)
            for c in self.classes
        ]


PRONOUN = Phenomenon(
    "pronoun",
    NEUTER,
    (WordClass(_words("er ihn")), WordClass(_words("sie"), SECOND_PERSON | PLURAL), WordClass(_words("es"))),
)
FORMALITY = Phenomenon(
    "formality",
    SECOND_PERSON,
    (
        WordClass(_words("Sie Ihnen Ihr Ihre Ihrem Ihren Ihrer Ihres"), FEMALE | NEUTER | PLURAL, cased=True),
        WordClass(
            _words("du dich dir dein deine deinem deinen deiner deines deins")
            | _words("euch euer eure eurem euren eurer eures")
        ),
    ),
)


def _statistics(phenomenon: Phenomenon, segments: Segments) -> Array:
    """For each sentence: matches (clipped for each class), words in the hypothesis, words in the reference."""
    rows = []
    lines = zip(segments.required("source"), segments.hypothesis, segments.references[0], strict=True)
    for source, hypothesis, reference in lines:
        found, wanted = phenomenon.counts(source, hypothesis), phenomenon.counts(source, reference)
        rows.append((sum(map(min, found, wanted)), sum(found), sum(wanted)))
    return np.array(rows, dtype=float)


def _f1(totals: Array) -> float:
    matches, found, wanted = totals
    return 200 * matches / (found + wanted) if found + wanted else math.nan


def _measure_f1(phenomenon: Phenomenon, segments: Segments) -> Measurement:
    statistics = _statistics(phenomenon, segments)
    totals = statistics.sum(axis=0).astype(int).tolist()
    details = dict(zip(("matches", "in_hypothesis", "in_reference"), totals, strict=True))
    return Measurement(statistics, _f1, f"{phenomenon.name}|en-de|word-lists:1", details)


def pronoun_f1(segments: Segments) -> Measurement:
    return _measure_f1(PRONOUN, segments)


def formality_f1(segments: Segments) -> Measurement:
    return _measure_f1(FORMALITY, segments)


def pronoun_accuracy(segments: Segments) -> Measurement:
    """Of the sentences whose reference has a counted pronoun, those with exactly the reference's pronouns."""
    matches, found, wanted = _statistics(PRONOUN, segments).T
    statistics = np.stack([(wanted > 0) & (matches == found) & (matches == wanted), wanted > 0], axis=1)
    return Measurement(
        statistics.astype(float),
        lambda totals: 100 * totals[0] / totals[1] if totals[1] else math.nan,
        "pronoun|en-de|word-lists:1",
        {"items": int((wanted > 0).sum())},
    )
