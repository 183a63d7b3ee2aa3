"""Contrastive accuracy (Müller et al. 2018): the reference must score strictly above every wrong version."""

from collections.abc import Mapping, Sequence

from docfuse.metrics.base import Measurement, breakdowns, mean_percent


def contrastive_accuracy(
    scores: Sequence[Sequence[float]], labels: Sequence[Mapping[str, str]], signature: str
) -> Measurement:
    """For each item, `scores` holds the score of the reference followed by those of the wrong versions.

    If items have a `block` label, the details also count the blocks in which every item is right.
    """
    right = [reference > max(wrong) for reference, *wrong in scores]
    ties = sum(reference == max(wrong) for reference, *wrong in scores)
    groups = breakdowns(right, labels)
    details = {"items": len(right), "ties": ties, "breakdowns": groups}
    if blocks := groups.pop("block", None):
        details["blocks_all_right"] = sum(block["score"] == 100 for block in blocks.values())
    return mean_percent(right, signature, details)
