"""Scoring given translations: for contrastive tests, perplexity, re-ranking and learning scales."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from docfuse.corpus.documents import windows
from docfuse.models.ensemble import Ensemble
from docfuse.models.scorer import Ids, Prediction, Prompt, pad
from docfuse.search.prompts import batches, recent
from docfuse.search.settings import Context
from docfuse.search.system import System
from docfuse.search.text_fusion import TextFusion
from docfuse.testsets.passages import Passage

_SCORES, _LEAST_TOKENS = 2**22, 512  # [G, T, V] and [G, T] a batch
_TEXTS = 48  # that an LM of another vocabulary reads at a time


@dataclass(frozen=True)
class Example:
    prompt: Prompt
    target: Ids

    def __len__(self) -> int:
        return len(self.target) + 1

    def within(self, limits: Context) -> "Example":
        def last(sentences: tuple[Ids, ...], count: int | None) -> tuple[Ids, ...]:
            return sentences if count is None else sentences[max(0, len(sentences) - count) :]

        *before, sentence = self.prompt.source
        source, context = (*last(tuple(before), limits.source), sentence), last(self.prompt.context, limits.target)
        return Example(Prompt(source, context, following=self.prompt.following * limits.following), self.target)


def make_example(
    models: Ensemble, source: Sequence[str], target: Sequence[str], following: Sequence[str] = ()
) -> Example:
    """The last target sentence, given the last source sentence and what surrounds both."""
    size = max(map(models.context, models.kinds))
    sides = []
    for sentences, encode in ((source, models.vocabulary.encode_source), (target, models.vocabulary.encode)):
        *before, last = (tuple(encode(text)) for text in sentences[-size - 1 :])
        sides.append((recent(before, size, models.max_positions - len(last) - 1, Counter()), last))
    (source_context, source_last), (target_context, target_last) = sides
    after = tuple(models.vocabulary.encode_source(following[0])) if following and models.window else ()
    return Example(Prompt((*source_context, source_last), target_context, following=after), target_last)


def passage_examples(models: Ensemble, passages: Iterable[Passage]) -> Iterator[Example]:
    """Every scored sentence, with the reference as its context."""
    size = max(map(models.context, models.kinds))
    for passage in passages:
        pairs = zip(windows(passage.source, size), windows(passage.reference, size), strict=True)
        for number, (source, target) in enumerate(pairs, 1):
            following = passage.source[number : number + 1] or passage.following
            yield make_example(
                models, [*passage.source_context, *source], [*passage.reference_context, *target], following
            )


def force(models: Ensemble, examples: Sequence[Example]) -> tuple[dict[str, Prediction], Tensor, Tensor]:
    """Each model's predictions, the subwords [G, T] that they are for, and which of those are real."""
    prompts, targets = [example.prompt for example in examples], [example.target for example in examples]
    predictions = {role: scorer.force(prompts, targets) for role, scorer in models.scorers.items()}
    eos = models.vocabulary.symbols.eos
    return predictions, *pad([(*target, eos) for target in targets], eos, models.device)


def token_scores(system: System, predictions: dict[str, Prediction], tokens: Tensor, variant: Tensor) -> Tensor:
    """[G, T]. Fusion leaves out a foreign vocabulary's unknown symbol, so that keeps the first model's own score."""
    scores = system.fuse(predictions, variant).gather(2, tokens[..., None])[..., 0]
    if not (unknown := system.barred[tokens].isinf()).any():
        return scores
    return torch.where(unknown, next(iter(predictions.values())).log_probs.gather(2, tokens[..., None])[..., 0], scores)


def forcing_batches(models: Ensemble, examples: Iterable[Example]) -> Iterator[list[Example]]:
    return batches(examples, len, rows=128, tokens=max(_SCORES // len(models.vocabulary), _LEAST_TOKENS))


def sentence_scores(system: System, examples: Sequence[Example]) -> list[float]:
    """Each example's summed score, under its own prompt's variant."""
    return variant_scores(system, examples, [None])[0].tolist()


@torch.no_grad()
def variant_scores(system: System, examples: Sequence[Example], variants: Sequence[int | None]) -> NDArray[np.float64]:
    """The sums [variants, examples]. The models run once for all variants, and equal examples tie exactly."""
    places = {example: place for place, example in enumerate(dict.fromkeys(examples))}
    sums = np.zeros((len(variants), len(places)))
    for batch in forcing_batches(system.models, places):
        predictions, tokens, real = force(system.models, batch)
        own, columns = system.variants([example.prompt for example in batch]), [places[example] for example in batch]
        for row, variant in enumerate(variants):
            scores = token_scores(
                system, predictions, tokens, own if variant is None else torch.full_like(own, variant)
            )
            sums[row, columns] = scores.masked_fill(~real, 0).sum(dim=1).tolist()
    if system.models.text:
        text, end = TextFusion(system, "fp32"), system.models.vocabulary.symbols.eos
        ordered = sorted(places, key=lambda example: (example.prompt.source, example.prompt.context))
        for part in (ordered[start : start + _TEXTS] for start in range(0, len(ordered), _TEXTS)):
            text.keep([example.prompt for example in part])
            for row, variant in enumerate(variants):
                prompts = (e.prompt if variant is None else replace(e.prompt, variant=variant) for e in part)
                lines = [(prompt, (*e.target, end)) for prompt, e in zip(prompts, part, strict=True)]
                sums[row, [places[example] for example in part]] += text.scores(lines)
    return sums[:, [places[example] for example in examples]]
