"""Targeted accuracy: a translation must hold one of an item's expected words, and none of its forbidden ones."""

import re
from collections.abc import Iterable

from docfuse.metrics.base import Measurement, Segments, breakdowns, mean_percent


def _holds(text: str, phrases: Iterable[str]) -> bool:
    """True if the text contains one of the phrases as whole words. A lower-case phrase matches in any case."""
    return any(re.search(rf"(?<!\w){re.escape(p)}(?!\w)", text.lower() if p.islower() else text) for p in phrases)


def targeted_accuracy(segments: Segments) -> Measurement:
    items = segments.items or []
    lines = list(zip(segments.hypothesis, items, strict=True))
    wrong = [_holds(text, item.forbidden) for text, item in lines]
    found = [not item.expected or _holds(text, item.expected) for text, item in lines]
    right = [is_found and not is_wrong for is_found, is_wrong in zip(found, wrong, strict=True)]
    counts = {"right": sum(right), "wrong": sum(wrong), "neither": len(items) - sum(right) - sum(wrong)}
    groups = breakdowns(right, [item.labels for item in items])
    return mean_percent(right, "targeted|whole-words", counts | {"breakdowns": groups})
