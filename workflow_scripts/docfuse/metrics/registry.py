"""The registry of every quantity that a table can show.

To add a metric, write a function from `Segments` to a `Measurement` in this package and add a line to `METRICS`. The
workflow and `docfuse score` then offer it.
"""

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
    """Where the value comes from.

    text: it is computed from a translation.
    comet: it is computed from a translation, in COMET's environment.
    forced: it is computed from the scores that a system's models give to the references.
    fact: an earlier step recorded it.
    """
    function: str = ""
    """The `module.function` in this package that computes it. The module is imported on first use."""
    best: Literal["max", "min"] | None = "max"
    """Which value of a column is marked as the best. With None, no value is."""
    decimals: int = 1
    words: str = ""
    """The section of the word lists that the metric needs, if any."""
    test_formats: tuple[str, ...] = ()
    """If set, the metric applies only to test sets of these formats."""
    aligned: bool = False
    """True if the metric needs word alignments."""
    of_documents: bool = False
    """True if the metric needs whole documents, and so does not apply to a challenge set's single sentences."""
    needs: Literal["flipped", "items"] | None = None
    """An optional field of `Segments` that must be filled. `docfuse score` takes it from the flag of the same name."""
    shown_with: tuple[str, ...] = ()
    """Metrics that are always shown beside this one, because it misleads on its own."""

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
    "gender_acc": Metric(
        "gender acc.",
        "text",
        "gender.gender_accuracy",
        test_formats=("mt-geneval",),
        needs="flipped",
        shown_with=("bleu",),
    ),
    "targeted_acc": Metric("targeted acc.", "text", "targeted.targeted_accuracy", test_formats=TARGETED, needs="items"),
    "apt": Metric("APT", "text", "aligned.apt", words="aligned_pronouns", aligned=True),
    "auto_prf": Metric("AutoPRF", "text", "aligned.auto_prf", words="aligned_pronouns", aligned=True),
    "act": Metric("ACT", "text", "aligned.act", words="connectives", aligned=True),
    "rc": Metric("RC", "text", "cohesion.repetition", best=None, of_documents=True),
    "lc": Metric("LC", "text", "cohesion.lexical_cohesion", best=None, words="thesaurus", of_documents=True),
    "consistency": Metric(
        "term consistency", "text", "cohesion.consistency", best=None, aligned=True, of_documents=True
    ),
    "document_bleu": Metric("d-BLEU", "text", "overlap.document_bleu", of_documents=True),
    "comet_context": Metric("COMET with context", "comet", "comet.comet_with_context"),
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
