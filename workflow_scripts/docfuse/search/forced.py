"""Scoring given translations: for contrastive tests, perplexity, re-ranking and learning scales."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from docfuse.corpus.documents import windows
from docfuse.corpus.testsets import Passage
from docfuse.models.ensemble import Ensemble
from docfuse.models.scorer import Ids, Prediction, Prompt, pad
from docfuse.search.prompts import batches, recent
from docfuse.search.system import System

_SCORES = 2**22  # [G, T, V] a batch


@dataclass(frozen=True)
class Example:
    prompt: Prompt
    target: Ids

    def __len__(self) -> int:
        return len(self.target) + 1


def make_example(models: Ensemble, source: Sequence[str], target: Sequence[str]) -> Example:
    """The last target sentence, given the last source sentence and what precedes both."""
    size = max(map(models.context, models.scorers))
    sides = []
    for sentences in (source, target):
        *before, last = (tuple(models.vocabulary.encode(text)) for text in sentences[-size - 1 :])
        sides.append((recent(before, size, models.max_positions - len(last) - 1, Counter()), last))
    (source_context, source_last), (target_context, target_last) = sides
    return Example(Prompt((*source_context, source_last), target_context), target_last)


def passage_examples(models: Ensemble, passages: Iterable[Passage]) -> Iterator[Example]:
    """Every scored sentence, with the reference as its context."""
    size = max(map(models.context, models.scorers))
    for passage in passages:
        for source, target in zip(windows(passage.source, size), windows(passage.reference, size), strict=True):
            yield make_example(models, [*passage.source_context, *source], [*passage.reference_context, *target])


def force(models: Ensemble, examples: Sequence[Example]) -> tuple[dict[str, Prediction], Tensor, Tensor]:
    """Each model's predictions, the subwords [G, T] that they are for, and which of those are real."""
    prompts, targets = [example.prompt for example in examples], [example.target for example in examples]
    predictions = {role: scorer.force(prompts, targets) for role, scorer in models.scorers.items()}
    eos = models.vocabulary.symbols.eos
    return predictions, *pad([(*target, eos) for target in targets], eos, models.device)


def forcing_batches(models: Ensemble, examples: Iterable[Example]) -> Iterator[list[Example]]:
    return batches(examples, len, rows=128, tokens=_SCORES // len(models.vocabulary))


def subword_scores(system: System, examples: Sequence[Example]) -> Tensor:
    """The fused score [G, T] of each subword and of the sentence's end; zero beyond. Differentiable."""
    predictions, tokens, real = force(system.models, examples)
    scores = system.fuse(predictions, system.variants([example.prompt for example in examples]))
    return scores.gather(2, tokens[..., None])[..., 0].masked_fill(~real, 0)


@torch.no_grad()
def sentence_scores(system: System, examples: Sequence[Example]) -> list[float]:
    """Each example's summed score. Equal examples are scored once, so that they tie exactly."""
    scores: dict[Example, float] = {}
    for batch in forcing_batches(system.models, dict.fromkeys(examples)):
        scores.update(zip(batch, subword_scores(system, batch).sum(dim=1).tolist(), strict=True))
    return [scores[example] for example in examples]
