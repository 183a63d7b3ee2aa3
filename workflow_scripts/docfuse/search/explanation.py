"""Each model's score for each subword of a translation, and the scales that were applied to it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch

from docfuse.models.scorer import Prompt
from docfuse.search import fusion
from docfuse.search.documents import Found
from docfuse.search.forced import Example, force, forcing_batches, scores_at, token_scores
from docfuse.search.settings import Point
from docfuse.search.system import System
from docfuse.search.text_fusion import TextFusion
from docfuse.subwords.casing import SPACE


@dataclass(frozen=True)
class Subword:
    """One subword of a translation, with the scores that it got."""

    piece: str
    score: float
    """The system's fused score."""
    models: dict[str, float]
    """Each role's log-probability. For an LM of another vocabulary, the change in its score for the text so far."""
    scales: tuple[float, ...] | None
    """The scales of the TM, the document LM and the internal LM, or None if the rule has no such scales."""


def example_of(found: Found, target: Sequence[int] | None = None) -> Example:
    """Return a search's result, or another `target`, as an example with the context that the search had."""
    prompt, sentences = found.prompt, found.best.sentences
    later = -1 - found.place
    context = (*prompt.context, *sentences[: found.place])
    own = Prompt(prompt.source[: len(prompt.source) - later], context, 1, prompt.variant, prompt.following)
    return Example(own, found.target if target is None else tuple(target))


@torch.no_grad()
def explain(system: System, examples: Sequence[Example]) -> list[list[Subword]]:
    """Return the scored subwords of each example's target. The last one of each is the end symbol."""
    found: dict[Example, list[Subword]] = {}
    for batch in forcing_batches(system.models, dict.fromkeys(examples)):
        predictions, tokens, _ = force(system.models, batch)
        step = fusion.Step(predictions, system.barred, system.variants([example.prompt for example in batch]))
        totals = token_scores(system, predictions, tokens, step.variant).tolist()  # [G, T]
        log_probs = {role: scores_at(model.log_probs, tokens).tolist() for role, model in predictions.items()}
        applied = system.rule.applied(step, tokens)  # [G, T, 3]
        for row, example in enumerate(batch):
            by_role = {role: values[row] for role, values in log_probs.items()}
            scales = None if applied is None else applied[row].tolist()
            found[example] = list(_subwords(system, example, totals[row], by_role, scales))
    return [found[example] for example in examples]


def _subwords(
    system: System, example: Example, totals: list[float], by_role: dict[str, list[float]], scales: list[Point] | None
) -> Iterator[Subword]:
    """Pair one example's subwords with their scores, and add the part of an LM of another vocabulary."""
    vocabulary = system.models.vocabulary
    ids = (*example.target, vocabulary.symbols.eos)
    if system.models.text:
        added, lm_scores = TextFusion(system, "fp32").increments(example.prompt, ids)
        totals, by_role = [sum(pair) for pair in zip(totals, added, strict=False)], by_role | lm_scores
    for position, token in enumerate(ids):
        piece = vocabulary.table.pieces[token].replace("Ġ", SPACE)  # byte-level BPE's sign for a space
        rounded = None if scales is None else tuple(round(value, 4) for value in scales[position])
        yield Subword(piece, totals[position], {role: values[position] for role, values in by_role.items()}, rounded)
