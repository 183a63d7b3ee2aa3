"""Every quantity that a table can show."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from docfuse.metrics.base import Measurement, Segments
from docfuse.testsets.registry import CONTRASTIVE, TARGETED
from docfuse.testsets.word_lists import WordLists


@dataclass(frozen=True)
class Metric:
    label: str
    kind: Literal["text", "comet", "forced", "fact"]
    """From a translation; from one in COMET's environment; from a model's scores; noted by an earlier step."""
    function: str = ""
    """`module.function` in this package, imported only when it is used."""
    best: Literal["max", "min"] | None = "max"
    decimals: int = 1
    words: str = ""
    """The section of the word lists that it needs."""
    test_formats: tuple[str, ...] = ()
    """The only kinds of test set that it has a meaning for."""
    aligned: bool = False
    """It needs word alignments."""
    of_documents: bool = False
    """It has no meaning for a challenge set's single sentences."""

    @property
    def measure(self) -> Callable[[Segments], Measurement]:
        module, name = self.function.split(".")
        return getattr(import_module(f"docfuse.metrics.{module}"), name)

    def has_words(self, lists: WordLists) -> bool:
        return not self.words or getattr(lists, self.words) is not None


METRICS = {
    "bleu": Metric("BLEU", "text", "overlap.bleu"),
    "chrf": Metric("chrF", "text", "overlap.chrf"),
    "comet": Metric("COMET", "comet", "comet.comet"),
    "pronoun_f1": Metric("pronoun F1", "text", "pronouns.pronoun_f1", words="pronoun"),
    "pronoun_acc": Metric("pronoun acc.", "text", "pronouns.pronoun_accuracy", words="pronoun"),
    "formality_f1": Metric("formality F1", "text", "pronouns.formality_f1", words="formality"),
    "gender_acc": Metric("gender acc.", "text", "gender.gender_accuracy", test_formats=("mt-geneval",)),
    "targeted_acc": Metric("targeted acc.", "text", "targeted.targeted_accuracy", test_formats=TARGETED),
    "apt": Metric("APT", "text", "aligned.apt", words="aligned_pronouns", aligned=True),
    "auto_prf": Metric("AutoPRF", "text", "aligned.auto_prf", words="aligned_pronouns", aligned=True),
    "act": Metric("ACT", "text", "aligned.act", words="connectives", aligned=True),
    "rc": Metric("RC", "text", "cohesion.repetition", best=None, of_documents=True),
    "lc": Metric("LC", "text", "cohesion.lexical_cohesion", best=None, words="thesaurus", of_documents=True),
    "consistency": Metric(
        "term consistency", "text", "cohesion.consistency", best=None, aligned=True, of_documents=True
    ),
    "document_bleu": Metric("d-BLEU", "text", "overlap.document_bleu", of_documents=True),
    "comet_context": Metric("COMET with context", "comet", "comet.comet"),
    "contrastive_acc": Metric("contrastive acc.", "forced", test_formats=CONTRASTIVE),
    "context_gain": Metric("log-prob. gain", "forced", decimals=2),
    "perplexity": Metric("perplexity", "forced", best="min"),
    "lambda": Metric("LM scale", "fact", best=None, decimals=2),
    "preparation_minutes": Metric("preparation (min)", "fact", best="min", decimals=2),
    "building_minutes": Metric("building (min)", "fact", best="min", decimals=1),
    "search_minutes": Metric("search (min)", "fact", best="min", decimals=2),
    "documents": Metric("documents", "fact", best=None, decimals=0),
    "sentences": Metric("sentences", "fact", best=None, decimals=0),
    "words": Metric("target words", "fact", best=None, decimals=0),
}


def metrics_of(kind: str) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.kind == kind]
