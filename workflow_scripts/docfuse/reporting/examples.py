"""Sentences whose translation fusion changed: choosing them, and marking their words."""

import random
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal

from sacrebleu.metrics import CHRF

from docfuse.records import Record

Effect = Literal["better", "worse", "neutral"]
EACH = 12
"""Of every effect, for one system and test set."""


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
    """The fused translation's less the baseline's."""
    context: list[tuple[str, str]]
    """Earlier sentences, each with the fused system's translation."""
    source: str
    reference: str
    baseline: Version
    fused: Version

    def marked(self, version: Version) -> Iterator[tuple[str, bool]]:
        """Each word, and whether the other version lacks it there."""
        words, others = version.text.split(), (self.fused if version is self.baseline else self.baseline).text.split()
        for kind, start, end, _, _ in SequenceMatcher(None, words, others, autojunk=False).get_opcodes():
            yield from ((word, kind != "equal") for word in words[start:end])


class Examples(Record):
    sentences: int
    counts: dict[Effect, int]
    changes: list[Change]


def changes(baseline: Sequence[str], fused: Sequence[str], references: Sequence[str]) -> dict[Effect, dict[int, float]]:
    """The changed lines by their effect on sentence chrF, where less than a point is none."""
    found: dict[Effect, dict[int, float]] = {"better": {}, "worse": {}, "neutral": {}}
    metric = CHRF()
    for line, (old, new, reference) in enumerate(zip(baseline, fused, references, strict=True)):
        if old != new:
            gain = metric.sentence_score(new, [reference]).score - metric.sentence_score(old, [reference]).score
            found["neutral" if abs(gain) < 1 else "better" if gain > 0 else "worse"][line] = gain
    return found


def drawn(lines: Sequence[int]) -> list[int]:
    """At random, so that neither the fixes nor the harms are picked for show."""
    return sorted(random.Random(1).sample(lines, min(EACH, len(lines))))
