"""Pronoun F1 and formality F1 (Herold & Ney 2023a), from word lists instead of taggers."""

from docfuse.metrics.base import Measurement, Segments, f1, share
from docfuse.testsets.word_lists import Phenomenon, words_of


def _counts(phenomenon: Phenomenon, source: set[str], target: str) -> list[int]:
    """Count the target's words of each class. They count only if the source has a word that triggers them."""
    words = words_of(target) if source.intersection(phenomenon.triggers) else []
    return [
        0 if source.intersection(c.unless) else sum((word if c.cased else word.lower()) in c.forms for word in words)
        for c in phenomenon.classes.values()
    ]


def _statistics(section: str, segments: Segments) -> list[tuple[int, int, int]]:
    """Count each sentence's matches (clipped per class), listed words in the hypothesis and those in the reference."""
    counts, phenomenon = [], getattr(segments.words, section)
    for source, *targets in segments.triples():
        found, wanted = (_counts(phenomenon, set(words_of(source.lower())), text) for text in targets)
        counts.append((sum(map(min, found, wanted)), sum(found), sum(wanted)))
    return counts


def pronoun_f1(segments: Segments) -> Measurement:
    return f1(_statistics("pronoun", segments), segments.signed("pronoun", "pronoun"))


def formality_f1(segments: Segments) -> Measurement:
    return f1(_statistics("formality", segments), segments.signed("formality", "formality"))


def pronoun_accuracy(segments: Segments) -> Measurement:
    """The percentage of sentences that have exactly the reference's pronouns, among those whose reference has any."""
    statistics = _statistics("pronoun", segments)
    counts = [(0 < wanted == found == matches, wanted > 0) for matches, found, wanted in statistics]
    return share(counts, segments.signed("pronoun", "pronoun"), {"items": sum(case for _, case in counts)})
