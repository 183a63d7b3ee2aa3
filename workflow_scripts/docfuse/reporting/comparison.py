"""Sets an example's two translations side by side, and tells which model made the difference."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from statistics import fmean

from docfuse.reporting.examples import Change, ScoredSubword, Version

_SIGNS = {"tm": 1, "lm": 1, "ilm": -1}
"""How each model enters Equation 1, in the order of the scales."""


@dataclass(frozen=True)
class Line:
    """One subword in the table of scores."""

    version: str
    """`baseline`, `fused`, or `both` before the first change, where the two have the same scores."""
    subword: ScoredSubword
    is_changed: bool
    starts_place: bool
    """False if the line above holds the other translation's subword at the same place."""

    def scale(self, role: str) -> float | None:
        return None if self.subword.scales is None else self.subword.scales[list(_SIGNS).index(role)]

    @property
    def normaliser(self) -> float | None:
        """The logarithm of Equation 1's denominator. None under a user's rule, which may be any function."""
        if self.subword.scales is None:
            return None
        terms = (_SIGNS[role] * (self.scale(role) or 0) * value for role, value in self.subword.models.items())
        return sum(terms) - self.subword.score


@dataclass(frozen=True)
class Comparison:
    lines: list[Line]
    pulls: dict[str, float]
    """How far each model pulls towards the fused translation, in nats. A negative pull favours the baseline's."""
    lead: float
    """The fused system's score for its own translation, minus its score for the baseline's."""

    @property
    def decider(self) -> str | None:
        """The model that pulls hardest for the fused translation, if their sum prefers that at all."""
        role = max(self.pulls, key=self.pulls.__getitem__)
        return role if self.lead > 0 and self.pulls[role] > 0 else None


def compare(change: Change) -> Comparison:
    """A model's pull is the difference between its log-probabilities of the two translations, times its signed scale.

    Scales that vary from subword to subword are averaged over the changed subwords.
    """
    lines = _aligned(change.baseline.subwords, change.fused.subwords)

    def total(version: Version, role: str) -> float:
        return sum(subword.models[role] for subword in version.subwords)

    pulls = {}
    for role in (role for role in _SIGNS if role in lines[0].subword.models):
        scales = [scale for line in lines if line.is_changed and (scale := line.scale(role)) is not None]
        pulls[role] = _SIGNS[role] * fmean(scales or [1]) * (total(change.fused, role) - total(change.baseline, role))
    lead = sum(each.score for each in change.fused.subwords) - sum(each.score for each in change.baseline.subwords)
    return Comparison(lines, pulls, lead)


def _aligned(old: list[ScoredSubword], new: list[ScoredSubword]) -> list[Line]:
    lines: list[Line] = []
    matcher = SequenceMatcher(None, [each.piece for each in old], [each.piece for each in new], autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        is_shared = kind == "equal" and not lines
        for before, after in zip_longest(old[old_start:old_end], new[new_start:new_end]):
            versions = {"both": after} if is_shared else {"baseline": before, "fused": after}
            present = [(version, subword) for version, subword in versions.items() if subword]
            lines += [Line(*own, kind != "equal", starts_place=n == 0) for n, own in enumerate(present)]
    return lines
