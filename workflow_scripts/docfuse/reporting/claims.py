"""The paper's claims, each as differences between cells with a margin that is the same for every run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from docfuse.metrics.base import Array
from docfuse.metrics.registry import METRICS
from docfuse.metrics.significance import interval
from docfuse.reporting.finished import Finished
from docfuse.reporting.results import means

Verdict = Literal["supported", "contradicted", "inconclusive", "not run"]
MARGINS = {"bleu": 0.5, "pronoun_f1": 1.0, "contrastive_acc": 1.0}
"""The least difference that matters, in points."""
_QUALITY, _PRONOUNS = ("test", "bleu"), ("pronouns", "pronoun_f1")
_MONOLINGUAL = ("lm_static", "lm_on_the_fly", "lm_learned", "bt", "bt+lm_static", "bt+lm_on_the_fly", "bt+lm_learned")


@dataclass(frozen=True)
class Claim:
    text: str
    system: str
    rivals: tuple[str, ...]
    """It is compared with the best of those that have run."""
    measures: tuple[tuple[str, str], ...] = (_QUALITY, _PRONOUNS)
    equals: bool = False
    """The claim is only that it is no worse."""
    less: tuple[str, str] | None = None
    """The gain in this measure is taken off."""
    is_analysis: bool = False
    """The paper tests it on its first task alone."""


CLAIMS = (
    Claim(
        "Subtracting the internal LM helps",
        "lm_static",
        ("lm_shallow_fusion",),
        (("valid", "bleu"), _PRONOUNS),
        is_analysis=True,
    ),
    Claim("On-the-fly scales, which need no tuning, match grid search", "lm_on_the_fly", ("lm_static",), equals=True),
    Claim("Back-translation beats fusion", "bt", _MONOLINGUAL[:3]),
    Claim("Back-translation and fusion combine", "bt+lm_on_the_fly", ("bt",)),
    Claim("Parallel documents beat all methods without them", "doc_baseline", _MONOLINGUAL, (_PRONOUNS,)),
    Claim(
        "Contrastive gains overstate generated ones",
        "lm_on_the_fly",
        ("baseline",),
        (("pronouns", "contrastive_acc"),),
        less=_PRONOUNS,
    ),
    Claim("A large LM helps more than a small one", "llama_static", ("small_lm_static",), is_analysis=True),
)


@dataclass(frozen=True)
class Finding:
    task: str
    measure: str
    margin: float
    comparison: str
    difference: float | None = None
    interval: tuple[float, float] | None = None
    verdict: Verdict = "not run"


def verdict_of(difference: float, low: float, high: float, margin: float, equals: bool) -> Verdict:
    """A gain is supported if it is significant and reaches the margin, and contradicted if the interval ends below it.

    Being no worse is the denial of the rival's gain.
    """
    if equals:
        return (
            "supported" if low > -margin else "contradicted" if high < 0 and difference <= -margin else "inconclusive"
        )
    return "contradicted" if high < margin else "supported" if low > 0 and difference >= margin else "inconclusive"


def findings(claim: Claim, finished: Finished) -> Iterator[Finding]:
    for task in finished.plan.config.tasks[: 1 if claim.is_analysis else None]:
        for measure in claim.measures:
            label = f"{measure[0]} {METRICS[measure[1]].label}"
            label += f" gain − {METRICS[claim.less[1]].label} gain" if claim.less else ""
            gains = {rival: found for rival in claim.rivals if (found := _gain(claim, rival, task, measure, finished))}
            rival = min(gains, key=lambda name: gains[name][0], default=claim.rivals[0])
            is_partial = 0 < len(gains) < len(claim.rivals)
            among = f" (best of {len(gains)} run, of {len(claim.rivals)})" * is_partial
            described = (task, label, MARGINS[measure[1]], f"{claim.system} − {rival}{among}")
            if gains and (span := interval(gains[rival][1])):
                verdict = verdict_of(gains[rival][0], *span, described[2], claim.equals)
                # A rival that has not run may be the best.
                verdict = "inconclusive" if is_partial and verdict == "supported" else verdict
                yield Finding(*described, gains[rival][0], span, verdict)
            else:
                yield Finding(*described)


def _gain(
    claim: Claim, rival: str, task: str, measure: tuple[str, str], finished: Finished
) -> tuple[float, Array] | None:
    """The difference, and its value in each bootstrap draw."""
    terms = [(1, measure), *([(-1, claim.less)] if claim.less else [])]
    value, draws = 0.0, np.zeros(1)
    for sign, (testset, metric) in terms:
        for side, system in ((1, claim.system), (-1, rival)):
            if not (scores := finished.scores(task, system, testset, metric)):
                return None
            mean, resampled = means(scores)
            value, draws = value + sign * side * mean, draws + sign * side * resampled
    return None if np.isnan(value) else (value, draws)
