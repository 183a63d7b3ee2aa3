"""Pronoun F1 and formality F1 (Herold & Ney 2023a), from word lists instead of taggers."""

from docfuse.metrics.base import Measurement, Segments, f1, share
from docfuse.testsets.word_lists import Phenomenon, words_of


def _counts(phenomenon: Phenomenon, source: set[str], target: str) -> list[int]:
    words = words_of(target) if source.intersection(phenomenon.triggers) else []
    return [
        0 if source.intersection(c.unless) else sum((word if c.cased else word.lower()) in c.forms for word in words)
        for c in phenomenon.classes.values()
    ]


def _statistics(section: str, segments: Segments) -> list[tuple[int, int, int]]:
    """For each sentence: matches (clipped for each class), words in the hypothesis, words in the reference."""
    rows, phenomenon = [], getattr(segments.words, section)
    for source, *targets in zip(segments.required("source"), segments.hypothesis, segments.references[0], strict=True):
        found, wanted = (_counts(phenomenon, set(words_of(source.lower())), text) for text in targets)
        rows.append((sum(map(min, found, wanted)), sum(found), sum(wanted)))
    return rows


def pronoun_f1(segments: Segments) -> Measurement:
    return f1(_statistics("pronoun", segments), segments.signed("pronoun", "pronoun"))


def formality_f1(segments: Segments) -> Measurement:
    return f1(_statistics("formality", segments), segments.signed("formality", "formality"))


def pronoun_accuracy(segments: Segments) -> Measurement:
    """Of the sentences whose reference has a counted pronoun, those with exactly the reference's pronouns."""
    counts = [
        (0 < wanted == found == matches, wanted > 0) for matches, found, wanted in _statistics("pronoun", segments)
    ]
    return share(counts, segments.signed("pronoun", "pronoun"), {"items": sum(case for _, case in counts)})
