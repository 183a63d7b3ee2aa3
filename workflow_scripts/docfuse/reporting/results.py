"""A cell's result: the mean over its seeds, with an interval and a test against its baseline."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from docfuse.metrics.base import Array
from docfuse.metrics.score import Score
from docfuse.metrics.significance import interval, paired_p_value
from docfuse.records import Record
from docfuse.reporting.cells import Cell

UNDEFINED, NOT_RUN = "undefined", "not run"


class Result(Record):
    value: float | None = None
    missing: str = ""
    """Why there is no value."""
    interval: tuple[float, float] | None = None
    baseline: str = ""
    difference: float | None = None
    p_value: float | None = None
    seeds: int = 0
    spread: float | None = None
    """The standard deviation over seeds."""
    unit: str = ""
    signature: str = ""


def means(scores: Sequence[Score]) -> tuple[float, Array]:
    """Over seeds, of the value and of each bootstrap draw. An undefined one is NaN."""
    values = np.array([score.value for score in scores], dtype=float)
    return float(values.mean()), np.array([score.resampled for score in scores], dtype=float).mean(axis=0)


def result_of(cell: Cell, load: Callable[[Path], Score | None] = Score.load) -> Result:
    """`load` gives None for a score that is not finished."""
    scores, others = ([s for s in map(load, paths) if s] for paths in (cell.scores, cell.baseline_scores))
    if not scores:
        return Result(missing=cell.missing or NOT_RUN)
    value, resampled = means(scores)
    if np.isnan(value):
        return Result(missing=UNDEFINED, seeds=len(scores), signature=scores[0].signature)
    result = Result(
        value=value,
        interval=interval(resampled),
        seeds=len(scores),
        spread=float(np.array([score.value for score in scores]).std(ddof=1)) if len(scores) > 1 else None,
        unit=scores[0].unit,
        signature=scores[0].signature,
    )
    if not (others and resampled.size) or np.isnan((baseline := means(others))[0]):
        return result
    difference = value - baseline[0]
    p_value = paired_p_value(difference, resampled - baseline[1])
    return result.model_copy(update={"baseline": cell.baseline, "difference": difference, "p_value": p_value})
