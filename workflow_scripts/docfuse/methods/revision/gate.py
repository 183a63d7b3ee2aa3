"""The gate: a conditional logit that turns the judges' opinions into a choice, most often that of the draft."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from pydantic import Field

from docfuse.errors import UserError
from docfuse.files import read_record
from docfuse.methods.revision.questions import Opinions, Question
from docfuse.methods.revision.sites import Site
from docfuse.records import Record

FORMAT_VERSION = 1
WEIGHTS_FILE = "revision.json"
DEFAULT_WEIGHTS = Path(__file__).with_name(WEIGHTS_FILE)
TM, MASKED_LM, DOCUMENT_LM = "tm", "masked_lm", "lm"
"""The judges' names."""
CHANGE = "change"
"""The feature that every variant but the draft has. Its weight is the price of changing anything."""
GAIN = " gain"
"""Ends the name of each feature that holds what the context adds to a judge's score."""
NO_ANTECEDENT = "no antecedent"
MOST_GAIN = 1e4
"""A bound in nats on what a context adds to a judge's preference. Real gains are a hundred times smaller."""
KINDS = ("pronoun", "person", "contrast")

Features = dict[str, float]


class Gates(Record):
    """For one set of judges, the weight of each feature in each kind of choice."""

    judges: list[str] = Field(min_length=1)
    pronoun: Features
    person: Features
    contrast: Features
    """Of a challenge item's given versions, none of which is a draft."""


class Weights(Record):
    format_version: int = FORMAT_VERSION
    about: str = ""
    gates: list[Gates] = Field(min_length=1)

    def of(self, judges: Collection[str]) -> Gates:
        """The gates of these judges. A document LM without weights of its own takes or shares the masked LM's."""
        fitted = {frozenset(gates.judges): gates for gates in self.gates}
        if own := fitted.get(frozenset(judges)):
            return own
        if DOCUMENT_LM in judges and (lender := fitted.get(frozenset({*judges, MASKED_LM} - {DOCUMENT_LM}))):
            heirs = [judge for judge in (MASKED_LM, DOCUMENT_LM) if judge in judges]
            shared = {kind: _shared(getattr(lender, kind), heirs) for kind in KINDS}
            return Gates(judges=list(judges), **shared)
        raise UserError(f"the revision weights were not fitted with the judges {', '.join(judges)}; fit them again")


def _shared(weights: Features, heirs: Sequence[str]) -> Features:
    """The weights, with the masked LM's divided equally among the `heirs`."""
    lent = {name: weight for name, weight in weights.items() if name.startswith(f"{MASKED_LM} ")}
    kept = {name: weight for name, weight in weights.items() if name not in lent}
    return kept | {name.replace(MASKED_LM, heir): w / len(heirs) for name, w in lent.items() for heir in heirs}


def read_weights(path: Path | None = None) -> Weights:
    """Those in a file or in the folder that tuning wrote, or else the built-in ones."""
    path = path or DEFAULT_WEIGHTS
    path = path / WEIGHTS_FILE if path.is_dir() else path
    if not path.is_file():
        raise UserError(f"{path} does not exist; name the folder that tuning the method revision wrote")
    return read_record(Weights, path, FORMAT_VERSION, "name the folder that tuning the method revision wrote")


def judge_features(opinions: Opinions) -> Features:
    """Each judge's score in context, and what the context adds to its score alone."""
    features = {}
    for judge, opinion in opinions.items():
        features[f"{judge} in context"] = opinion.in_context
        features[judge + GAIN] = opinion.in_context - opinion.alone
    return features


def candidates(site: Site, question: Question, opinions: Sequence[Opinions]) -> dict[int, Features]:
    """The features of the draft and of each other gender's most fluent variant, by their places in the site.

    Variants of one gender differ in grammar, as *er* and *ihn* do, so the judges' plain sum chooses among them.
    """
    best = {site.variants[0].genders: 0}
    for place in sorted(range(len(opinions)), key=lambda p: -sum(each.in_context for each in opinions[p].values())):
        best.setdefault(site.variants[place].genders, place)
    nearby = site.antecedents(question.nearby())
    offered = {}
    for place in sorted(best.values()):
        variant = site.variants[place]
        # Damped, so that one judge's certainty cannot outvote the rest, and TMs of other scales share the weights.
        scores = {name: math.asinh(value) for name, value in judge_features(opinions[place]).items()}
        offered[place] = {CHANGE: float(place > 0), **variant.features, **scores}
        if nearby is not None:
            is_unmarked = bool(variant.features["unmarked"])
            offered[place][NO_ANTECEDENT] = float(not is_unmarked and variant.genders.isdisjoint(nearby))
            offered[place]["unmarked, no noun nearby"] = float(is_unmarked and not nearby)
    return offered


def score(weights: Mapping[str, float], features: Features) -> float:
    return sum(weights.get(name, 0.0) * value for name, value in features.items())


def choose(weights: Mapping[str, float], offered: Mapping[int, Features], caution: float = 0.0) -> tuple[int, float]:
    """The place of the variant to write, and its log-odds against the draft, which must be above `caution`."""
    odds = {place: score(weights, features) - score(weights, offered[0]) for place, features in offered.items()}
    best = max((place for place in odds if place), key=odds.__getitem__, default=0)
    return (best, odds[best]) if odds[best] > caution else (0, 0.0)


def may_change(weights: Mapping[str, float], offered: Mapping[int, Features], caution: float = 0.0) -> bool:
    """False if the draft stays whatever the judges say without the context. The gains in `offered` must be 0."""
    reach = math.asinh(MOST_GAIN) * sum(abs(weight) for name, weight in weights.items() if name.endswith(GAIN))
    draft = score(weights, offered[0])
    return any(score(weights, features) - draft + reach > caution for place, features in offered.items() if place)
