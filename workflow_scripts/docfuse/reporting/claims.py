"""Judges the paper's claims by the scores of an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from docfuse.metrics.base import Array
from docfuse.metrics.registry import METRICS
from docfuse.metrics.significance import interval
from docfuse.paper.claims import MARGINS, Claim, Measure
from docfuse.reporting.results import TaskResults, means

Verdict = Literal["supported", "contradicted", "inconclusive", "not run"]


@dataclass(frozen=True)
class Finding:
    """The verdict on a claim for one task and one measure."""

    task: str
    measure: str
    margin: float
    comparison: str
    difference: float | None = None
    interval: tuple[float, float] | None = None
    verdict: Verdict = "not run"


def verdict_of(difference: float, low: float, high: float, margin: float, equals: bool) -> Verdict:
    """Judge a difference whose 95% interval runs from `low` to `high`.

    A gain is supported if it is significant and reaches the margin, and contradicted if the interval ends below the
    margin. With `equals`, the claim is that the system is no worse, which holds exactly if the rival's gain does not.
    """
    if equals:
        supported, contradicted = low > -margin, high < 0 and difference <= -margin
        return "supported" if supported else "contradicted" if contradicted else "inconclusive"
    return "contradicted" if high < margin else "supported" if low > 0 and difference >= margin else "inconclusive"


def findings(claim: Claim, tasks: Sequence[TaskResults]) -> list[Finding]:
    tested = tasks[:1] if claim.first_task_only else tasks
    return [_finding(claim, task, measure) for task in tested for measure in claim.measures]


def _finding(claim: Claim, task: TaskResults, measure: Measure) -> Finding:
    (testset, metric), margin = measure, MARGINS[measure[1]]
    label = f"{testset} {METRICS[metric].label}"
    label += f" gain − {METRICS[claim.minus[1]].label} gain" if claim.minus else ""
    gains = {rival: gain for rival in claim.rivals if (gain := _gain(claim, rival, task, measure))}
    rival = min(gains, key=lambda name: gains[name][0], default=claim.rivals[0])
    is_partial = 0 < len(gains) < len(claim.rivals)
    comparison = f"{claim.system} − {rival}"
    comparison += f" (best of {len(gains)} run, of {len(claim.rivals)})" if is_partial else ""
    if not gains or not (span := interval(gains[rival][1])):
        return Finding(task.name, label, margin, comparison)
    verdict = verdict_of(gains[rival][0], *span, margin, claim.equals)
    if is_partial and verdict == "supported":  # a rival that has not run may turn out to be the best
        verdict = "inconclusive"
    return Finding(task.name, label, margin, comparison, gains[rival][0], span, verdict)


def _gain(claim: Claim, rival: str, task: TaskResults, measure: Measure) -> tuple[float, Array] | None:
    """The system's gain over a rival, and that gain in each bootstrap draw. None if a score is missing or undefined."""
    terms = [(1, measure), *([(-1, claim.minus)] if claim.minus else [])]
    value, draws = 0.0, np.zeros(1)
    for sign, (testset, metric) in terms:
        for side, system in ((1, claim.system), (-1, rival)):
            if not (scores := task.scores(system, testset, metric)):
                return None
            mean, resampled = means(scores)
            value, draws = value + sign * side * mean, draws + sign * side * resampled
    return None if np.isnan(value) else (value, draws)
