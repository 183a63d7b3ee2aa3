"""Contrastive accuracy (Müller et al. 2018): the reference must score strictly above every wrong version."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from docfuse.metrics.base import Measurement, mean_percent


def contrastive_accuracy(
    scores: Sequence[Sequence[float]], labels: Sequence[Mapping[str, str]], signature: str
) -> Measurement:
    """`scores` holds for each item the reference's score, then the wrong versions'."""
    right = [reference > max(wrong) for reference, *wrong in scores]
    groups: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for is_right, item in zip(right, labels, strict=True):
        for kind, label in item.items():
            groups[kind][label].append(is_right)
    breakdowns = {
        kind: {label: {"score": 100 * fmean(found), "items": len(found)} for label, found in sorted(group.items())}
        for kind, group in groups.items()
    }
    ties = sum(reference == max(wrong) for reference, *wrong in scores)
    return mean_percent(right, signature, {"items": len(right), "ties": ties, "breakdowns": breakdowns})
