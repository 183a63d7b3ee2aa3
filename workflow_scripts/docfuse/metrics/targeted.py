"""Targeted accuracy: a translation must hold one of an item's expected words, and none of its forbidden ones."""

import re
from collections.abc import Iterable

from docfuse.metrics.base import Measurement, Segments, breakdowns, mean_percent


def _holds(text: str, phrases: Iterable[str]) -> bool:
    """As whole words. A phrase in lower case matches in any case."""
    return any(re.search(rf"(?<!\w){re.escape(p)}(?!\w)", text.lower() if p.islower() else text) for p in phrases)


def targeted_accuracy(segments: Segments) -> Measurement:
    items = segments.items or []
    wrong = [_holds(text, item.forbidden) for text, item in zip(segments.hypothesis, items, strict=True)]
    found = [
        not item.expected or _holds(text, item.expected) for text, item in zip(segments.hypothesis, items, strict=True)
    ]
    right = [is_found and not is_wrong for is_found, is_wrong in zip(found, wrong, strict=True)]
    counts = {"right": sum(right), "wrong": sum(wrong), "neither": len(items) - sum(right) - sum(wrong)}
    return mean_percent(
        right, "targeted|whole-words", counts | {"breakdowns": breakdowns(right, [i.labels for i in items])}
    )
