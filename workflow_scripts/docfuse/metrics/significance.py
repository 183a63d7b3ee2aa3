"""Bootstrap intervals and tests over whole documents. Every system gets the same draws, so the tests are paired."""

from collections.abc import Hashable, Sequence

import numpy as np

from docfuse.metrics.base import Array, Measurement

RESAMPLES = 1000
LEAST_DOCUMENTS = 20
_LONGEST_BLOCK = 10
_SEED = 12345


def resampling_units(documents: Sequence[Hashable]) -> tuple[list[int], str]:
    """Number the unit that each segment is drawn with, and name the kind of unit.

    The units are documents, or blocks of consecutive sentences if there are too few documents.
    """
    numbers = {document: number for number, document in enumerate(dict.fromkeys(documents))}
    if len(numbers) >= LEAST_DOCUMENTS:
        return [numbers[document] for document in documents], "documents"
    size = min(max(len(documents) // LEAST_DOCUMENTS, 1), _LONGEST_BLOCK)
    name = f"blocks of {size} sentences" if size > 1 else "single sentences"
    return [index // size for index in range(len(documents))], name


def bootstrap(measurement: Measurement, units: Sequence[int]) -> Array:
    """The score on each of RESAMPLES test sets drawn with replacement."""
    count = max(units) + 1
    totals = np.zeros((count, measurement.statistics.shape[1]))
    np.add.at(totals, np.asarray(units), measurement.statistics)
    rng = np.random.RandomState(_SEED)  # numpy freezes this stream, so all environments draw alike
    draws = (np.bincount(rng.randint(count, size=count), minlength=count) for _ in range(RESAMPLES))
    return np.array([measurement.aggregate(times @ totals) for times in draws])


def interval(resampled: Array) -> tuple[float, float] | None:
    """The central 95% interval of the draws, leaving out those in which the score is undefined."""
    defined = resampled[~np.isnan(resampled)]
    if not defined.size:
        return None
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)


def paired_p_value(difference: float, resampled_differences: Array) -> float:
    """A two-sided test: the share of draws that lie at least the observed difference away from the draws' mean."""
    defined = resampled_differences[~np.isnan(resampled_differences)]
    extreme = np.abs(defined - defined.mean()) >= abs(difference) - 1e-9
    return float((1 + extreme.sum()) / (1 + defined.size))
