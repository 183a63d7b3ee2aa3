"""The paper's claims, as data. Each one compares a system with its rivals; `reporting.claims` judges it."""

from dataclasses import dataclass

Measure = tuple[str, str]
"""A test set and a metric."""

MARGINS = {"bleu": 0.5, "pronoun_f1": 1.0, "contrastive_acc": 1.0}
"""For each metric, the smallest difference that matters, in points."""

_QUALITY, _VALIDATION = ("test", "bleu"), ("valid", "bleu")
_PRONOUNS, _CONTRASTIVE = ("pronouns", "pronoun_f1"), ("pronouns", "contrastive_acc")
_FUSION = ("lm_static", "lm_on_the_fly", "lm_learned")
_MONOLINGUAL = (*_FUSION, "bt", "bt+lm_static", "bt+lm_on_the_fly", "bt+lm_learned")


@dataclass(frozen=True)
class Claim:
    text: str
    system: str
    rivals: tuple[str, ...]
    """The system is compared with the best of these that has run."""
    measures: tuple[Measure, ...] = (_QUALITY, _PRONOUNS)
    equals: bool = False
    """True if the claim is only that the system is no worse than its rival."""
    minus: Measure | None = None
    """If set, the system's gain in this measure is subtracted from its gain in each of `measures`."""
    first_task_only: bool = False
    """True if the paper tests the claim only on its first task."""


CLAIMS = (
    Claim(
        "Subtracting the internal LM helps",
        "lm_static",
        ("lm_shallow_fusion",),
        (_VALIDATION, _PRONOUNS),
        first_task_only=True,
    ),
    Claim("On-the-fly scales, which need no tuning, match grid search", "lm_on_the_fly", ("lm_static",), equals=True),
    Claim("Back-translation beats fusion", "bt", _FUSION),
    Claim("Back-translation and fusion combine", "bt+lm_on_the_fly", ("bt",)),
    Claim("Parallel documents beat all methods without them", "doc_baseline", _MONOLINGUAL, (_PRONOUNS,)),
    Claim(
        "Contrastive gains overstate generated ones", "lm_on_the_fly", ("baseline",), (_CONTRASTIVE,), minus=_PRONOUNS
    ),
    Claim("A large LM helps more than a small one", "llama_static", ("small_lm_static",), first_task_only=True),
)
