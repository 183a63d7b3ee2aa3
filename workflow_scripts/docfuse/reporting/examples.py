"""Chooses example sentences whose translation fusion changed, and marks the words that differ."""

import random
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal

from sacrebleu.metrics import CHRF

from docfuse.records import Record

Effect = Literal["better", "worse", "neutral"]
DRAWN_PER_EFFECT = 12
"""The most examples of each effect that are shown for one system and test set."""


class ScoredSubword(Record):
    piece: str
    score: float
    models: dict[str, float]
    scales: tuple[float, ...] | None


class Version(Record):
    text: str
    subwords: list[ScoredSubword]


class Change(Record):
    effect: Effect
    chrf: float
    """The sentence chrF of the fused translation minus that of the baseline."""
    context: list[tuple[str, str]]
    """The source sentences before this one, each with the fused system's translation."""
    source: str
    reference: str
    baseline: Version
    fused: Version

    def marked(self, version: Version) -> Iterator[tuple[str, bool]]:
        """Yield each word of `version`, and True if the other version differs at that place."""
        words, others = version.text.split(), (self.fused if version is self.baseline else self.baseline).text.split()
        for kind, start, end, _, _ in SequenceMatcher(None, words, others, autojunk=False).get_opcodes():
            yield from ((word, kind != "equal") for word in words[start:end])


class Examples(Record):
    sentences: int
    counts: dict[Effect, int]
    changes: list[Change]


def changes(baseline: Sequence[str], fused: Sequence[str], references: Sequence[str]) -> dict[Effect, dict[int, float]]:
    """Group the changed lines by their gain in sentence chrF. A change of less than one point is neutral."""
    found: dict[Effect, dict[int, float]] = {"better": {}, "worse": {}, "neutral": {}}
    metric = CHRF()
    for line, (old, new, reference) in enumerate(zip(baseline, fused, references, strict=True)):
        if old != new:
            gain = metric.sentence_score(new, [reference]).score - metric.sentence_score(old, [reference]).score
            found["neutral" if abs(gain) < 1 else "better" if gain > 0 else "worse"][line] = gain
    return found


def drawn(lines: Sequence[int]) -> list[int]:
    """Draw the lines to show at random, so that the examples are not biased towards good or bad cases."""
    return sorted(random.Random(1).sample(lines, min(DRAWN_PER_EFFECT, len(lines))))
