"""Judges: models that score the versions of a sentence after the sentences before it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from docfuse.methods.revision.questions import Question, shared_length
from docfuse.models.ensemble import Ensemble
from docfuse.models.native.forcing import Stretch
from docfuse.models.scorer import Ids
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.prompts import source_limit
from docfuse.search.stretches import stretch_scores
from docfuse.search.system import System

if TYPE_CHECKING:
    from docfuse.models.huggingface.masked import Gapped, MaskedLM


class TranslationJudge:
    """A sentence-level TM that reads the context as the start of one long sentence, on both sides.

    A version's score is the log-probability of the stretch in which the versions differ. What follows is not scored,
    so versions that differ in one subword share a single pass through the model.
    """

    def __init__(self, models: Ensemble) -> None:
        self._models = models

    def scores(self, questions: Sequence[Question]) -> list[list[float]]:
        groups = [self._stretches(question) for question in questions]
        found = stretch_scores(self._models, (each for group in groups for each in group))
        return [
            [found[stretch] for stretch in group] or [0.0] * len(question.versions)
            for question, group in zip(questions, groups, strict=True)
        ]

    def _stretches(self, question: Question) -> list[Stretch]:
        """With as much of the context as the TM has room for; nothing if the sentence alone is too long."""
        vocabulary = self._models.vocabulary
        for size in range(min(len(question.source_context), len(question.target_context)), -1, -1):
            part = question.with_context(size)
            source = tuple(vocabulary.encode_source(" ".join([*part.source_context, part.source])))
            targets = [tuple(vocabulary.encode(" ".join([*part.target_context, text]))) for text in part.versions]
            if len(source) < source_limit(self._models) and max(map(len, targets)) < self._models.max_positions - 1:
                first, targets = _up_to_last_difference(targets)
                return [Stretch(source, target, first) for target in targets]
        return []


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
        return self._model.compare([_gapped(question) for question in questions])


def _gapped(question: Question) -> list["Gapped"]:
    before = "".join(f"{sentence} " for sentence in question.target_context)
    return [
        (before + text, [(len(before) + start, len(before) + end) for start, end in spans])
        for text, spans in zip(question.versions, question.differences(), strict=True)
    ]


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
