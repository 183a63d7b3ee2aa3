"""The registry of every quantity that a table can show.

To add a metric, write a function from `Segments` to a `Measurement` in this package and add a line to `METRICS`. The
workflow and `docfuse score` then offer it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from docfuse.errors import unknown
from docfuse.metrics.base import Measurement, Segments
from docfuse.testsets.registry import CONTRASTIVE, TARGETED
from docfuse.testsets.word_lists import WordLists


@dataclass(frozen=True)
class Metric:
    label: str
    function: str = ""
    """The `module.function` in this package that computes it. The module is imported on first use."""
    kind: Literal["text", "comet", "forced", "fact"] = "text"
    """Where the value comes from.

    text: it is computed from a translation.
    comet: it is computed from a translation, in COMET's environment.
    forced: it is computed from the scores that a system's models give to the references.
    fact: an earlier step recorded it.
    """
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
    reads_reference: bool = True
    is_tokenised: bool = False
    """True if the metric uses sacreBLEU's tokeniser for the target language."""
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
    "bleu": Metric("BLEU", "overlap.bleu", is_tokenised=True),
    "chrf": Metric("chrF", "overlap.chrf"),
    "comet": Metric("COMET", "comet.comet", kind="comet"),
    "pronoun_f1": Metric("pronoun F1", "pronouns.pronoun_f1", words="pronoun"),
    "pronoun_acc": Metric("pronoun acc.", "pronouns.pronoun_accuracy", words="pronoun"),
    "formality_f1": Metric("formality F1", "pronouns.formality_f1", words="formality"),
    "gender_acc": Metric(
        "gender acc.", "gender.gender_accuracy", test_formats=("mt-geneval",), needs="flipped", shown_with=("bleu",)
    ),
    "targeted_acc": Metric("targeted acc.", "targeted.targeted_accuracy", test_formats=TARGETED, needs="items"),
    "matched_acc": Metric("matched acc.", "steering.matched_accuracy", test_formats=("cocoa-mt",), needs="items"),
    "term_use": Metric("terms used", "steering.term_use", test_formats=("wmt-terminology",), needs="items"),
    "mixed_address": Metric(
        "mixed address", "steering.mixed_address", best="min", words="formality", of_documents=True
    ),
    "apt": Metric("APT", "aligned.apt", words="aligned_pronouns", aligned=True),
    "auto_prf": Metric("AutoPRF", "aligned.auto_prf", words="aligned_pronouns", aligned=True),
    "act": Metric("ACT", "aligned.act", words="connectives", aligned=True),
    "rc": Metric("RC", "cohesion.repetition", best=None, of_documents=True, reads_reference=False),
    "lc": Metric(
        "LC", "cohesion.lexical_cohesion", best=None, words="thesaurus", of_documents=True, reads_reference=False
    ),
    "consistency": Metric(
        "term consistency", "cohesion.consistency", best=None, aligned=True, of_documents=True, reads_reference=False
    ),
    "document_bleu": Metric("d-BLEU", "overlap.document_bleu", of_documents=True, is_tokenised=True),
    "comet_context": Metric("COMET with context", "comet.comet_with_context", kind="comet"),
    "contrastive_acc": Metric("contrastive acc.", kind="forced", test_formats=CONTRASTIVE),
    "context_gain": Metric("log-prob. gain", kind="forced", decimals=2),
    "perplexity": Metric("perplexity", kind="forced", best="min"),
    "lambda": Metric("LM scale", kind="fact", best=None, decimals=2),
    "preparation_minutes": Metric("preparation (min)", kind="fact", best="min", decimals=2),
    "building_minutes": Metric("building (min)", kind="fact", best="min", decimals=1),
    "search_minutes": Metric("search (min)", kind="fact", best="min", decimals=2),
    "parameters": Metric("parameters", kind="fact", best=None, decimals=0),
    "documents": Metric("documents", kind="fact", best=None, decimals=0),
    "sentences": Metric("sentences", kind="fact", best=None, decimals=0),
    "words": Metric("target words", kind="fact", best=None, decimals=0),
}


def metrics_of(kind: str) -> list[str]:
    return [name for name, metric in METRICS.items() if metric.kind == kind]


def metric_named(name: str, *kinds: str) -> Metric:
    """The metric of this name, which must be of one of the kinds."""
    if name not in (known := [each for kind in kinds for each in metrics_of(kind)]):
        raise unknown(f"{kinds[0]} metric", name, known)
    return METRICS[name]
