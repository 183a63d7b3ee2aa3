"""Judges: models that score the versions of a sentence after the sentences before it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import torch

from docfuse.methods.revision.questions import Question, shared_length
from docfuse.models.ensemble import Ensemble
from docfuse.models.scorer import Ids, Prompt
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.prompts import batches, source_limit
from docfuse.search.system import System

if TYPE_CHECKING:
    from docfuse.models.huggingface.masked import MaskedLM

_BATCH_ROWS, _BATCH_TOKENS, _OUTPUT_ROWS = 64, 2048, 128


class _Pass(NamedTuple):
    """What the TM reads in one row of a batch."""

    source: Ids
    target: Ids


class _Wanted(NamedTuple):
    """The subwords of one version that are scored, and where they begin in the pass that predicts them."""

    of: _Pass
    first: int
    subwords: Ids


class TranslationJudge:
    """A sentence-level TM that reads the context as the start of one long sentence, on both sides.

    A version's score is the log-probability of the stretch in which the versions differ. What follows is not scored,
    so versions that differ in one subword share a single pass through the model.
    """

    def __init__(self, models: Ensemble) -> None:
        self._models = models

    def scores(self, questions: Sequence[Question]) -> list[list[float]]:
        groups = [self._wanted(question) for question in questions]
        passes: dict[_Pass, list[_Wanted]] = {}
        for wanted in dict.fromkeys(wanted for group in groups for wanted in group):
            passes.setdefault(wanted.of, []).append(wanted)
        found: dict[_Wanted, float] = {}
        for batch in batches(passes, lambda each: len(each.source) + len(each.target), _BATCH_ROWS, _BATCH_TOKENS):
            found |= self._log_probs({each: passes[each] for each in batch})
        return [
            [found[wanted] for wanted in group] or [0.0] * len(question.versions)
            for question, group in zip(questions, groups, strict=True)
        ]

    def _wanted(self, question: Question) -> list[_Wanted]:
        """With as much of the context as the TM has room for; nothing if the sentence alone is too long."""
        vocabulary = self._models.vocabulary
        for size in range(min(len(question.source_context), len(question.target_context)), -1, -1):
            part = question.with_context(size)
            source = tuple(vocabulary.encode_source(" ".join([*part.source_context, part.source])))
            targets = [tuple(vocabulary.encode(" ".join([*part.target_context, text]))) for text in part.versions]
            if len(source) < source_limit(self._models) and max(map(len, targets)) < self._models.max_positions - 1:
                first, targets = _up_to_last_difference(targets)
                inputs = sorted((target[:-1] for target in targets), key=len, reverse=True)
                # A longer input predicts all that its beginning does.
                covering = (
                    next(ids for ids in inputs if ids[: len(own) - 1] == own[:-1] or not own) for own in targets
                )
                return [
                    _Wanted(_Pass(source, ids), first, own[first:]) for ids, own in zip(covering, targets, strict=True)
                ]
        return []

    @torch.no_grad()
    def _log_probs(self, passes: Mapping[_Pass, Sequence[_Wanted]]) -> dict[_Wanted, float]:
        prompts, targets = [Prompt((each.source,)) for each in passes], [each.target for each in passes]
        prediction = self._models.scorers["tm"].force(prompts, targets)
        needs: dict[tuple[int, int], list[tuple[_Wanted, int]]] = {}
        for row, group in enumerate(passes.values()):
            for wanted in group:
                for position, subword in enumerate(wanted.subwords, wanted.first):
                    needs.setdefault((row, position), []).append((wanted, subword))
        sums, places = {wanted: 0.0 for group in passes.values() for wanted in group}, list(needs)
        # The output layer is dear, so it runs only where a score is needed.
        for part in (places[start : start + _OUTPUT_ROWS] for start in range(0, len(places), _OUTPUT_ROWS)):
            hidden = prediction.hidden[[row for row, _ in part], [position for _, position in part]]
            for place, log_probs in zip(part, prediction.output_layer(hidden).log_softmax(dim=-1).cpu(), strict=True):
                for wanted, subword in needs[place]:
                    sums[wanted] += float(log_probs[subword])
        return sums


def _up_to_last_difference(targets: Sequence[Ids]) -> tuple[int, list[Ids]]:
    """Where the targets begin to differ, and each without the end that they share.

    One shared subword stays if a target would otherwise not show that its word ends, as in *Lehrer* and *Lehrerin*.
    """
    first = shared_length(targets)
    shared = shared_length([target[first:][::-1] for target in targets])
    stretches = [target[first : len(target) - shared] for target in targets]
    if any(not own or any(own[-1] in other[:-1] for other in stretches) for own in stretches):
        shared = max(0, shared - 1)
    return first, [target[: len(target) - shared] for target in targets]


class MaskedJudge:
    """A masked LM that fills in the words in which the versions differ. It reads only the target side."""

    def __init__(self, model: "MaskedLM") -> None:
        self._model = model

    def scores(self, questions: Sequence[Question]) -> list[list[float]]:
        gapped = []
        for question in questions:
            before = "".join(f"{sentence} " for sentence in question.target_context)
            for text, spans in zip(question.versions, question.differences(), strict=True):
                gapped.append((before + text, [(len(before) + start, len(before) + end) for start, end in spans]))
        return _grouped(self._model.log_probs(gapped), questions)


class SystemJudge:
    """A model that was made to read documents: a document LM, a document TM, or a fused system."""

    def __init__(self, system: System) -> None:
        self._system = system

    def scores(self, questions: Sequence[Question]) -> list[list[float]]:
        examples = [
            make_example(self._system.models, [*each.source_context, each.source], [*each.target_context, text])
            for each in questions
            for text in each.versions
        ]
        return _grouped(sentence_scores(self._system, examples), questions)


def _grouped(scores: Iterable[float], questions: Sequence[Question]) -> list[list[float]]:
    remaining: Iterator[float] = iter(scores)
    return [[next(remaining) for _ in question.versions] for question in questions]
