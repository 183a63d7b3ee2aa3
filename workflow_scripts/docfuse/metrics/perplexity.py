"""Metrics that are computed from the log-probabilities that a system gives to the references."""

import math
from collections.abc import Sequence

import numpy as np

from docfuse.metrics.base import Measurement


def perplexity(log_probs: Sequence[float], lengths: Sequence[int], signature: str) -> Measurement:
    """Perplexity per subword, sentence ends included. Only models with the same vocabulary can be compared."""
    statistics = np.array([log_probs, lengths], dtype=float).T
    return Measurement(statistics, lambda totals: math.exp(-totals[0] / totals[1]), signature)


def context_gain(with_context: Sequence[float], without: Sequence[float]) -> Measurement:
    """How much the context raises a reference's log-probability, in nats per sentence."""
    statistics = np.array([(given - alone, 1) for given, alone in zip(with_context, without, strict=True)])
    return Measurement(statistics, lambda totals: totals[0] / totals[1], "nats-per-sentence|context:reference")
