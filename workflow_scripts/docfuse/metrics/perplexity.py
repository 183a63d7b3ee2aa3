"""Perplexity for each subword, counting sentence ends. Comparable only within one vocabulary."""

import math
from collections.abc import Sequence

import numpy as np

from docfuse.metrics.base import Measurement


def perplexity(log_probs: Sequence[float], lengths: Sequence[int], signature: str) -> Measurement:
    statistics = np.array([log_probs, lengths], dtype=float).T
    return Measurement(statistics, lambda totals: math.exp(-totals[0] / totals[1]), signature)
