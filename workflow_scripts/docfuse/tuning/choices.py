"""How a system's fusion scales are chosen, as a config says it and as a job is told it. This needs no torch."""

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from docfuse.records import Record
from docfuse.search import settings
from docfuse.training.recipes import Fitting


class GridChoice(Record):
    """Static scales, chosen by grid search (section 3.1)."""

    kind: Literal["grid"] = "grid"
    restricted: bool = False
    points: list[settings.Point] | None = Field(default=None, min_length=1)
    """The scales to try, in place of the grid in `tuning`."""
    testset: str = "valid"
    metric: Literal["bleu", "contrastive_acc"] = "bleu"


class OnTheFlyChoice(Record):
    """Scales that are chosen for each subword during the search (Equation 2)."""

    kind: Literal["on-the-fly"] = "on-the-fly"
    restricted: bool = True


class LearnedChoice(Record):
    """Scales that are learned by gradient descent (Equation 3)."""

    kind: Literal["learned"] = "learned"
    restricted: bool = True
    per_subword: bool = True
    data: Literal["synthetic", "valid"] = "synthetic"


class MergingChoice(Record):
    """Scales that a small network predicts from the decoder states."""

    kind: Literal["merging"] = "merging"


class CustomChoice(Record):
    """A user's own fusion rule, whose parameters are chosen by grid search."""

    kind: Literal["custom"] = "custom"
    file: Path
    name: str
    """The name of a subclass of `docfuse.api.FusionRule` in that file."""
    parameters: dict[str, Annotated[list[settings.Parameter], Field(min_length=1)]] = {}
    """The values to try for each of the rule's arguments."""


Choice = settings.StaticScales | GridChoice | OnTheFlyChoice | LearnedChoice | MergingChoice | CustomChoice


def listed_points(choice: Choice | None) -> list[settings.Point]:
    """The points of scales that a choice names itself."""
    if isinstance(choice, settings.StaticScales):
        return [choice.values]
    return choice.points or [] if isinstance(choice, GridChoice) else []


def weighted_models(choice: Choice | None) -> set[str]:
    """Which of `lm` and `ilm` a system must have for these scales."""
    if points := listed_points(choice):
        return {role for point in points for role, scale in zip(("lm", "ilm"), point[1:], strict=True) if scale}
    return {"lm"} if isinstance(choice, OnTheFlyChoice | LearnedChoice | MergingChoice) else set()


class GridPlan(Record):
    """A grid search: what to try, on which set, and with which search."""

    candidates: list[settings.Point] | CustomChoice
    valid: Path
    documents: int | None
    decoding: settings.BeamSettings
    mode: settings.GridMode = "exact"
    seed: int = 1
    metric: Literal["bleu", "contrastive_acc"] = "bleu"
    target_language: str = ""
    """The language of the references. It is needed only if BLEU has a tokeniser of its own for it."""

    @property
    def rounds(self) -> int:
        return len(settings.RACING_ROUNDS) if self.metric == "bleu" and settings.races(self.mode, self.points) else 1

    @property
    def points(self) -> int:
        rule = self.candidates
        return math.prod(map(len, rule.parameters.values())) if isinstance(rule, CustomChoice) else len(rule)


class LearningPlan(Record):
    """Learning scales or a merging module: on which text, and for how long."""

    scales: settings.LearnedScales | settings.MergingScales
    data: Path
    """A corpus or a test set."""
    documents: int | None = None
    fitting: Fitting
    seed: int = 1
