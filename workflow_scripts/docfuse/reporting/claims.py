"""Judges the paper's claims by the scores of an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from docfuse.metrics.base import Array
from docfuse.metrics.registry import METRICS
from docfuse.metrics.significance import interval
from docfuse.paper.claims import CEILING, MARGINS, Claim, Measure
from docfuse.reporting.results import TaskResults, means

Verdict = Literal["supported", "contradicted", "inconclusive", "at ceiling", "undefined", "not run"]


@dataclass(frozen=True)
class Finding:
    """The verdict on a claim for one task and one measure."""

    task: str
    measure: str
    margin: float
    comparison: str
    remedy: str
    """How to get the scores that are still missing, if any are."""
    verdict: Verdict
    difference: float | None = None
    interval: tuple[float, float] | None = None
    scores: tuple[float, float] | None = None
    """The two figures whose difference is judged."""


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
    gains = {rival: found for rival in claim.rivals if (found := _gain(claim, rival, task, measure))}
    defined = {rival: gain for rival, gain in gains.items() if not np.isnan(gain.value)}
    rival = min(defined, key=lambda name: defined[name].value, default=claim.rivals[0])
    is_partial = 0 < len(defined) < len(claim.rivals)
    comparison = f"{claim.system} − {rival}"
    comparison += f" (best of {len(defined)} run, of {len(claim.rivals)})" if is_partial else ""
    remedy = task.remedy([claim.system, *claim.rivals], _measures(claim, measure))
    finding = partial(Finding, task.name, label, margin, comparison, remedy)
    if not defined or not (span := interval((gain := defined[rival]).draws)):
        return finding("undefined" if gains else "not run")
    verdict = verdict_of(gain.value, *span, margin, claim.equals)
    if gain.bar > CEILING - margin and (claim.minus or gain.value > -margin):
        verdict = "at ceiling"
    elif is_partial and verdict == "supported":  # a rival that has not run may turn out to be the best
        verdict = "inconclusive"
    return finding(verdict, gain.value, span, gain.sides)


def _measures(claim: Claim, measure: Measure) -> list[Measure]:
    return [measure, claim.minus] if claim.minus else [measure]


@dataclass(frozen=True)
class _Gain:
    sides: tuple[float, float]
    """The system's score and its rival's; or with `Claim.minus`, the system's gain in each of the two measures."""
    draws: Array
    """The difference between the sides in each bootstrap draw."""
    bar: float
    """The rival's score, or the lower of the system's two. At the ceiling it leaves the claim no room to be true."""

    @property
    def value(self) -> float:
        return self.sides[0] - self.sides[1]


def _gain(claim: Claim, rival: str, task: TaskResults, measure: Measure) -> _Gain | None:
    """The system's gain over a rival, or None if a score is missing."""
    found = [task.scores(system, *own) for own in _measures(claim, measure) for system in (claim.system, rival)]
    if not all(found):
        return None
    values, draws = zip(*map(means, found), strict=True)
    if not claim.minus:
        return _Gain((values[0], values[1]), draws[0] - draws[1], bar=values[1])
    sides = values[0] - values[1], values[2] - values[3]
    return _Gain(sides, draws[0] - draws[1] - (draws[2] - draws[3]), bar=min(values[0], values[2]))
