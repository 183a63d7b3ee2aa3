"""A cell's result: the mean over its seeds, with an interval and a test against its baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from docfuse.metrics.base import Array
from docfuse.metrics.score import Score
from docfuse.metrics.significance import interval, paired_p_value
from docfuse.paper.claims import Measure
from docfuse.records import Record
from docfuse.reporting.cells import Cell

UNDEFINED, NOT_RUN = "undefined", "not run"
ScoreLoader = Callable[[Path], Score | None]
"""Reads a score file, or returns None if that score is not finished."""


@dataclass(frozen=True)
class TaskResults:
    """The finished results of one task, from which claims are judged and plots are drawn."""

    name: str
    synthetic: bool
    scores: Callable[[str, str, str], list[Score]]
    """Given a system, a test set and a metric, returns one score for each finished seed."""
    remedy: Callable[[Sequence[str], Sequence[Measure]], str]
    """Given systems and measures, says which target makes the scores that are missing, or why none can."""
    grid: Path | None
    """The folder of the static scales that grid search chose."""
    minutes: dict[str, float]
    """The time that each system took to translate the set `test`."""
    models: list[Path]
    """The folders of the trained models."""


class Result(Record):
    value: float | None = None
    missing: str = ""
    """The reason why there is no value, if there is none."""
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
    """Average the score, and each of its bootstrap draws, over seeds. An undefined score gives NaN."""
    values = np.array([score.value for score in scores], dtype=float)
    return float(values.mean()), np.array([score.resampled for score in scores], dtype=float).mean(axis=0)


def result_of(cell: Cell, load: ScoreLoader) -> Result:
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
