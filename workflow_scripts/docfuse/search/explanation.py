"""Each model's score for each subword of a translation, and the scales that were applied to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from docfuse.models.scorer import Prompt
from docfuse.search import fusion
from docfuse.search.documents import Found
from docfuse.search.forced import Example, force, forcing_batches, token_scores
from docfuse.search.system import System
from docfuse.search.text_fusion import TextFusion
from docfuse.subwords.casing import SPACE


@dataclass(frozen=True)
class Subword:
    piece: str
    score: float
    """The system's."""
    models: dict[str, float]
    """Log-probabilities by role. For an LM of another vocabulary, the change in its score for the text so far."""
    scales: tuple[float, ...] | None
    """Of TM, LM and internal LM; None for a rule that has no such three."""


def example_of(found: Found, target: Sequence[int] | None = None) -> Example:
    """With the context that the search itself had."""
    prompt, sentences = found.prompt, found.best.sentences
    later = -1 - found.place
    context = (*prompt.context, *sentences[: found.place])
    own = Prompt(prompt.source[: len(prompt.source) - later], context, 1, prompt.variant, prompt.following)
    return Example(own, found.target if target is None else tuple(target))


@torch.no_grad()
def explain(system: System, examples: Sequence[Example]) -> list[list[Subword]]:
    """The last subword of each is the sentence's end."""
    pieces, found = system.models.vocabulary.table.pieces, {}
    for batch in forcing_batches(system.models, dict.fromkeys(examples)):
        predictions, tokens, _ = force(system.models, batch)
        step = fusion.Step(predictions, system.barred, system.variants([example.prompt for example in batch]))
        chosen = {role: _of(prediction.log_probs, tokens).tolist() for role, prediction in predictions.items()}
        totals, scales = (
            token_scores(system, predictions, tokens, step.variant).tolist(),
            system.rule.applied(step, tokens),
        )
        for row, example in enumerate(batch):
            ids = tokens[row, : len(example)].tolist()
            own = {role: values[row] for role, values in chosen.items()}
            if system.models.text:
                added, scores = TextFusion(system, "fp32").increments(example.prompt, tuple(ids))
                own, totals[row] = own | scores, [sum(pair) for pair in zip(totals[row], added, strict=False)]
            found[example] = [
                Subword(
                    pieces[token].replace("Ġ", SPACE),
                    totals[row][n],
                    {role: values[n] for role, values in own.items()},
                    None if scales is None else tuple(round(value, 4) for value in scales[row, n].tolist()),
                )
                for n, token in enumerate(ids)
            ]
    return [found[example] for example in examples]


def _of(scores: Tensor, tokens: Tensor) -> Tensor:
    return scores.gather(2, tokens[..., None])[..., 0]
