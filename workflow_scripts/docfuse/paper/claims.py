"""The paper's claims, read from `claims.yaml`. Each compares a system with its rivals; `reporting.claims` judges it."""

from pathlib import Path

import yaml
from pydantic.dataclasses import dataclass

Measure = tuple[str, str]
"""A test set and a metric."""

MARGINS = {"bleu": 0.5, "pronoun_f1": 1.0, "contrastive_acc": 1.0}
"""For each metric, the smallest difference that matters, in points."""
CEILING = 100
"""The highest score of each of those metrics."""


@dataclass(frozen=True)
class Claim:
    text: str
    system: str
    rivals: tuple[str, ...]
    """The system is compared with the best of these that has run."""
    measures: tuple[Measure, ...] = (("test", "bleu"), ("pronouns", "pronoun_f1"))
    equals: bool = False
    """True if the claim is only that the system is no worse than its rival."""
    minus: Measure | None = None
    """If set, the system's gain in this measure is subtracted from its gain in each of `measures`."""
    first_task_only: bool = False
    """True if the paper tests the claim only on its first task."""


CLAIMS = tuple(Claim(**fields) for fields in yaml.safe_load(Path(__file__).with_name("claims.yaml").read_bytes()))
