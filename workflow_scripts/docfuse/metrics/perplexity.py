"""Measures of the references' log-probabilities."""

import math
from collections.abc import Sequence

import numpy as np

from docfuse.metrics.base import Measurement


def perplexity(log_probs: Sequence[float], lengths: Sequence[int], signature: str) -> Measurement:
    """For each subword, counting sentence ends. Comparable only within one vocabulary."""
    statistics = np.array([log_probs, lengths], dtype=float).T
    return Measurement(statistics, lambda totals: math.exp(-totals[0] / totals[1]), signature)


def context_gain(with_context: Sequence[float], without: Sequence[float]) -> Measurement:
    """What context adds to a reference's log-probability, in nats a sentence."""
    statistics = np.array([(given - alone, 1) for given, alone in zip(with_context, without, strict=True)])
    return Measurement(statistics, lambda totals: totals[0] / totals[1], "nats-per-sentence|context:reference")
