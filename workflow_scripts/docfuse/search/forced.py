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

# A batch holds about _SCORES scores [G, T, V], but may always hold _LEAST_TOKENS subwords [G, T].
_SCORES, _LEAST_TOKENS = 2**22, 512
_TEXTS = 48  # how many examples an LM of another vocabulary reads at a time


@dataclass(frozen=True)
class Example:
    """A given translation of a prompt's last source sentence. Its length counts the end symbol."""

    prompt: Prompt
    target: Ids

    def __len__(self) -> int:
        return len(self.target) + 1

    def within(self, limits: Context) -> "Example":
        """Return the example with its context cut to the `limits`."""

        def last(sentences: tuple[Ids, ...], count: int | None) -> tuple[Ids, ...]:
            return sentences if count is None else sentences[max(0, len(sentences) - count) :]

        *before, sentence = self.prompt.source
        source, context = (*last(tuple(before), limits.source), sentence), last(self.prompt.context, limits.target)
        return Example(Prompt(source, context, following=self.prompt.following * limits.following), self.target)


def make_example(
    models: Ensemble, source: Sequence[str], target: Sequence[str], following: Sequence[str] = ()
) -> Example:
    """Encode the last source and target sentence as an example, with the earlier sentences as its context."""
    size = max(map(models.context, models.kinds))
    sides, joined = [], models.joined(*models.kinds)
    for sentences, encode in ((source, models.vocabulary.encode_source), (target, models.vocabulary.encode)):
        *before, last = (tuple(encode(text)) for text in sentences[-size - 1 :])
        sides.append((recent(before, size, joined, models.max_positions - len(last) - 1, Counter()), last))
    (source_context, source_last), (target_context, target_last) = sides
    after = tuple(models.vocabulary.encode_source(following[0])) if following and models.window else ()
    return Example(Prompt((*source_context, source_last), target_context, following=after), target_last)


def passage_examples(models: Ensemble, passages: Iterable[Passage]) -> Iterator[Example]:
    """Yield an example for every scored sentence, with the reference as its context."""
    size = max(map(models.context, models.kinds))
    for passage in passages:
        pairs = zip(windows(passage.source, size), windows(passage.reference, size), strict=True)
        for number, (source, target) in enumerate(pairs, 1):
            following = passage.source[number : number + 1] or passage.following
            sides = [*passage.source_context, *source], [*passage.reference_context, *target]
            yield make_example(models, *sides, following)


def force(models: Ensemble, examples: Sequence[Example]) -> tuple[dict[str, Prediction], Tensor, Tensor]:
    """Return each model's predictions, the subwords [G, T] to be predicted, and a mask that is false for padding."""
    prompts, targets = [example.prompt for example in examples], [example.target for example in examples]
    predictions = {role: scorer.force(prompts, targets) for role, scorer in models.scorers.items()}
    eos = models.vocabulary.symbols.eos
    return predictions, *pad([(*target, eos) for target in targets], eos, models.device)


def scores_at(scores: Tensor, tokens: Tensor) -> Tensor:
    """From scores [G, T, V], pick those [G, T] of the given `tokens`."""
    return scores.gather(2, tokens[..., None])[..., 0]


def token_scores(system: System, predictions: dict[str, Prediction], tokens: Tensor, variant: Tensor) -> Tensor:
    """Return the system's score [G, T] for each of the `tokens`.

    Fusion bars a foreign vocabulary's unknown symbol, which a given text may hold. It gets the first model's own score.
    """
    scores = scores_at(system.fuse(predictions, variant), tokens)
    if not (unknown := system.barred[tokens].isinf()).any():
        return scores
    return torch.where(unknown, scores_at(next(iter(predictions.values())).log_probs, tokens), scores)


def forcing_batches(models: Ensemble, examples: Iterable[Example]) -> Iterator[list[Example]]:
    return batches(examples, len, rows=128, tokens=max(_SCORES // len(models.vocabulary), _LEAST_TOKENS))


def sentence_scores(system: System, examples: Sequence[Example]) -> list[float]:
    """Return each example's summed score, under the scales of its own prompt's variant."""
    return variant_scores(system, examples, [None])[0].tolist()


@torch.no_grad()
def variant_scores(system: System, examples: Sequence[Example], variants: Sequence[int | None]) -> NDArray[np.float64]:
    """Return the summed scores [variants, examples]. The variant None stands for each prompt's own.

    The models run once for all variants. Equal examples are scored once, so that they tie exactly.
    """
    places = {example: place for place, example in enumerate(dict.fromkeys(examples))}
    sums = np.zeros((len(variants), len(places)))
    for batch in forcing_batches(system.models, places):
        predictions, tokens, real = force(system.models, batch)
        own, columns = system.variants([example.prompt for example in batch]), [places[example] for example in batch]
        for row, variant in enumerate(variants):
            chosen = own if variant is None else torch.full_like(own, variant)
            scores = token_scores(system, predictions, tokens, chosen)
            sums[row, columns] = scores.masked_fill(~real, 0).sum(dim=1).tolist()
    if system.models.text:
        text, end = TextFusion(system, "fp32"), system.models.vocabulary.symbols.eos
        # Examples with the same source come together, so that they share the LM's cache.
        ordered = sorted(places, key=lambda example: (example.prompt.source, example.prompt.context))
        for part in (ordered[start : start + _TEXTS] for start in range(0, len(ordered), _TEXTS)):
            text.keep([example.prompt for example in part])
            for row, variant in enumerate(variants):
                prompts = (e.prompt if variant is None else replace(e.prompt, variant=variant) for e in part)
                lines = [(prompt, (*e.target, end)) for prompt, e in zip(prompts, part, strict=True)]
                sums[row, [places[example] for example in part]] += text.scores(lines)
    return sums[:, [places[example] for example in examples]]
