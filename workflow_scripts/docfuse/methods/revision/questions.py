"""What a judge is asked, and how each judge is set against itself without context."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple, Protocol

from docfuse.testsets.passages import Passage

Span = tuple[int, int]
_PIECE = re.compile(r"\w+|[^\w\s]")


@dataclass(frozen=True)
class Question:
    """Which of these versions translates the source sentence, after this context?"""

    source: str
    versions: tuple[str, ...]
    """They may all stop short of the sentence's end."""
    source_context: tuple[str, ...] = ()
    target_context: tuple[str, ...] = ()

    @classmethod
    def of(cls, item: Passage) -> "Question":
        """A challenge item's reference and wrong versions, after its reference context."""
        texts = (*item.reference[-1:], *item.wrong)
        return cls(item.source[-1], texts, tuple(item.source_context), tuple(item.reference_context))

    def with_context(self, sentences: int) -> "Question":
        """With at most the last so many sentences of context."""
        source, target = (side[max(0, len(side) - sentences) :] for side in (self.source_context, self.target_context))
        return replace(self, source_context=source, target_context=target)

    def nearby(self) -> str:
        """The text in which a pronoun's noun most likely stands: the sentence before, and this one up to the site."""
        return " ".join([*self.target_context[-1:], self.versions[0][: shared_length(self.versions)]])

    def differences(self) -> list[list[Span]]:
        """For each version, the characters of its words that some other version lacks in that place."""
        pieces = [list(_PIECE.finditer(text)) for text in self.versions]
        words = [[match[0] for match in matches] for matches in pieces]
        return [
            [matches[place].span() for place in sorted({p for other in words for p in _unmatched(own, other)})]
            for matches, own in zip(pieces, words, strict=True)
        ]


def shared_length(sequences: Sequence[Sequence[object]]) -> int:
    """The length of their common beginning."""
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False)))


def _unmatched(own: Sequence[str], other: Sequence[str]) -> set[int]:
    if len(own) == len(other):
        return {place for place, word in enumerate(own) if word != other[place]}
    blocks = SequenceMatcher(None, own, other, autojunk=False).get_matching_blocks()
    return set(range(len(own))).difference(*(range(block.a, block.a + block.size) for block in blocks))


class Judge(Protocol):
    def scores(self, questions: Sequence[Question]) -> list[list[float]]:
        """For each question, a log-probability for each version. Only their differences matter."""


class Opinion(NamedTuple):
    """By how many nats a judge prefers a version to the first one."""

    in_context: float
    alone: float


Opinions = dict[str, Opinion]
"""Of one version, by the judge's name."""


Preferences = list[dict[str, float]]
"""For each version of a question, by how many nats each judge prefers it to the first one."""


def preferences(judges: Mapping[str, Judge], questions: Sequence[Question]) -> list[Preferences]:
    """Each judge gets all the questions at once, and equal ones only once."""
    found: dict[Question, Preferences] = {question: [{} for _ in question.versions] for question in questions}
    for name, judge in judges.items() if questions else ():
        for versions, scores in zip(found.values(), judge.scores(list(found)), strict=True):
            for version, score in zip(versions, scores, strict=True):
                version[name] = score - scores[0]
    return [found[question] for question in questions]


def opinions_of(in_context: Preferences, alone: Preferences) -> list[Opinions]:
    """Each version's opinions, from the answers to one question with its context and without it."""
    pairs = zip(in_context, alone, strict=True)
    return [{name: Opinion(own[name], other[name]) for name in own} for own, other in pairs]


def ask(judges: Mapping[str, Judge], questions: Sequence[Question]) -> list[list[Opinions]]:
    """For each question and each of its versions, every judge's opinion with the context and without it."""
    found = preferences(judges, [*questions, *(question.with_context(0) for question in questions)])
    return list(map(opinions_of, found[: len(questions)], found[len(questions) :]))
