"""Choosing scales by contrastive accuracy on held-out challenge items, which needs no search."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from docfuse.metrics.contrastive import contrastive_accuracy
from docfuse.models.ensemble import Ensemble
from docfuse.search.contrast import signature, versions
from docfuse.search.forced import variant_scores
from docfuse.search.fusion import Static
from docfuse.search.settings import Point
from docfuse.search.system import System
from docfuse.testsets.passages import Passage


def accuracies(models: Ensemble, points: Sequence[Point], items: Sequence[Passage]) -> list[float]:
    """Return the contrastive accuracy on the `items` at each point of static scales."""
    groups = [versions(models, item) for item in items]
    scores = variant_scores(System(models, Static(*points)), [e for group in groups for e in group], range(len(points)))
    spans, labels = list(pairwise(accumulate(map(len, groups), initial=0))), [item.labels for item in items]
    return [contrastive_accuracy([row[a:b] for a, b in spans], labels, signature()).value for row in scores.tolist()]
