"""Contrastive scoring: a system's scores for the right and the wrong translations of each challenge item."""

from collections.abc import Sequence

from docfuse.models.ensemble import Ensemble
from docfuse.search.forced import Example, make_example, sentence_scores
from docfuse.search.settings import Context
from docfuse.search.system import System
from docfuse.testsets.passages import Passage


def versions(models: Ensemble, item: Passage) -> list[Example]:
    """Return the item's reference and then each wrong translation, as examples to score."""
    source = [*item.source_context, *item.source]
    targets = ([*item.reference_context, text] for text in (*item.reference, *item.wrong))
    return [make_example(models, source, target, item.following) for target in targets]


def contrast(
    system: System, items: Sequence[Passage], mean: bool = False, context: Context | None = None
) -> list[list[float]]:
    """Return, for each item, the score of its reference and then of each wrong translation.

    Each is scored after the reference context. A score is the sum over the sentence's subwords and its end, or with
    `mean` their mean.
    """
    groups = [[example.within(context or Context()) for example in versions(system.models, item)] for item in items]
    scores = iter(sentence_scores(system, [example for group in groups for example in group]))
    return [[next(scores) / (len(example) if mean else 1) for example in group] for group in groups]


def signature(mean: bool = False) -> str:
    """Describe how contrastive accuracy was computed, in the style of sacreBLEU's signatures."""
    return f"{'mean' if mean else 'sum'}|context:reference|ties:wrong"
