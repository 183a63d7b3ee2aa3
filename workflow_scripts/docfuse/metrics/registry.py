"""Every quantity that a table can show."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from docfuse.metrics.base import Measurement, Segments


@dataclass(frozen=True)
class Metric:
    label: str
    kind: Literal["text", "comet", "forced", "fact"]
    """From a translation; from one in COMET's environment; from a model's scores; noted by an earlier step."""
    function: str = ""
    """`module.function` in this package, imported only when it is used."""
    best: Literal["max", "min"] | None = "max"
    decimals: int = 1
    languages: tuple[str, str] | None = None
    """The only pair that it has a meaning for."""
    test_format: str | None = None
    """The only kind of test set that it has a meaning for."""

    @property
    def measure(self) -> Callable[[Segments], Measurement]:
        module, name = self.function.split(".")
        return getattr(import_module(f"docfuse.metrics.{module}"), name)

    def applies_to(self, source_language: str, target_language: str) -> bool:
        return self.languages in (None, (source_language, target_language))


METRICS = {
    "bleu": Metric("BLEU", "text", "overlap.bleu"),
    "chrf": Metric("chrF", "text", "overlap.chrf"),
    "comet": Metric("COMET", "comet", "comet.comet"),
    "pronoun_f1": Metric("pronoun F1", "text", "pronouns.pronoun_f1", languages=("en", "de")),
    "pronoun_acc": Metric("pronoun acc.", "text", "pronouns.pronoun_accuracy", languages=("en", "de")),
    "formality_f1": Metric("formality F1", "text", "pronouns.formality_f1", languages=("en", "de")),
    "gender_acc": Metric("gender acc.", "text", "gender.gender_accuracy", test_format="mt-geneval"),
    "contrastive_acc": Metric("contrastive acc.", "forced", test_format="contrapro"),
    "perplexity": Metric("perplexity", "forced", best="min"),
    "lambda": Metric("LM scale", "fact", best=None, decimals=2),
    "preparation_minutes": Metric("preparation (min)", "fact", best="min", decimals=2),
    "search_minutes": Metric("search (min)", "fact", best="min", decimals=2),
    "documents": Metric("documents", "fact", best=None, decimals=0),
    "sentences": Metric("sentences", "fact", best=None, decimals=0),
    "words": Metric("target words", "fact", best=None, decimals=0),
}


def metrics_of(kind: str) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.kind == kind]
