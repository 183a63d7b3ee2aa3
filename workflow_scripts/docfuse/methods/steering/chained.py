"""Steering a search that reads its own earlier translations, which must therefore be steered before it goes on.

A long document is cut into parts, as `search.chains` describes. A sentence also depends on what earlier ones have
settled, however long ago, and a part knows that only as far as they have been translated. So each answer notes what it
took to be settled, and those that were wrong are asked again until none is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from docfuse.search.chains import Chain, Guesser, Link, Question, in_rounds
from docfuse.search.requests import Request, Tentative, Translation

if TYPE_CHECKING:
    from docfuse.methods.running import Translator

_MOST_CORRECTIONS = 3  # for each sentence; beyond that, the rest of a document is translated in order

_Given = tuple[str | tuple[int, ...], ...]
"""The latest translations before a sentence."""


class _Draft(NamedTuple):
    """A sentence as the method wrote it, with the cuts and the progress of its search."""

    sentence: Translation
    cuts: Counter[str]
    searched: int


class _Answer(NamedTuple):
    sentence: Translation
    settled: dict[str, str]
    """What it took to be settled."""
    cuts: Counter[str]


class _Document:
    """A request, and what its sentences have settled so far. Positions count from its first sentence to translate."""

    def __init__(self, request: Request, keys: Callable[[str], Sequence[str]]) -> None:
        self.request, self.sources = request, request.source[request.context :]
        self.drafts: dict[tuple[int, _Given], _Draft] = {}
        self._keys, self._corrections = list(map(keys, self.sources)), 0
        self._firsts: dict[str, tuple[int, str]] = {}  # the position that first settles each key, and its value

    def piece(self, position: int, given: _Given) -> Tentative:
        """The request for one sentence."""
        request, place, kept = self.request, self.request.context + position, len(given)
        own = replace(
            request,
            source=request.source[place - kept : place + 1],
            context=kept,
            given=given,
            settled=self._settled(position),
            following=request.source[place + 1 : place + 2] or request.following,
            fixed={kept: request.fixed[place]} if place in request.fixed else {},
        )
        return Tentative(**vars(own))

    def _settled(self, position: int) -> dict[str, str]:
        """What is settled before a sentence, of all that it may read."""
        keys, before = self._keys[position], self.request.settled
        firsts = ((key, *self._firsts[key]) for key in keys if key in self._firsts)
        return {key: before[key] for key in keys if key in before} | {k: v for k, n, v in firsts if n < position}

    def note(self, position: int, sentence: Translation) -> None:
        for key, value in sentence.settles.items():
            if key not in self._firsts or position <= self._firsts[key][0]:
                self._firsts[key] = position, value

    def corrections(self, chain: Chain[_Given, _Answer]) -> list[Question[_Given, _Answer]]:
        """Ask a finished chain again wherever an answer was wrong about what is settled."""
        self._recall(chain.answers)
        wrong = [n for n, answer in enumerate(chain.answers) if answer.settled != self._settled(n)]
        if not wrong:
            return []
        self._corrections += len(wrong)
        if self._corrections <= _MOST_CORRECTIONS * len(self.sources):
            return chain.correct(wrong)
        self._recall(chain.answers[: wrong[0]])
        return chain.go_back(wrong[0])

    def _recall(self, answers: Iterable[_Answer]) -> None:
        self._firsts = {}
        for position, answer in enumerate(answers):
            self.note(position, answer.sentence)


class ChainedSteering:
    def __init__(self, translator: Translator, keys: Callable[[str], Sequence[str]]) -> None:
        """`keys` gives those of `Request.settled` that the steering of a source sentence may read."""
        self._translator, self._keys, self._guesser = translator, keys, Guesser(translator.context)

    def translate(self, requests: Sequence[Request]) -> list[list[Translation]]:
        translator = self._translator
        documents = {self._chain(each): each for each in (_Document(request, self._keys) for request in requests)}
        # A method that works on drafts makes requests of its own, whose cuts and progress a wrong guess would add to.
        guesser = self._guesser if translator.guesses and not translator.method.drafts_first else None
        questions = [question for chain in documents for question in chain.begin()]
        while questions:
            in_rounds(questions, lambda asked: self._answers(documents, asked), guesser, translator.batch_size)
            chains = dict.fromkeys(question.chain for question in questions)
            questions = [question for chain in chains for question in documents[chain].corrections(chain)]
        for answer in (answer for chain in documents for answer in chain.answers):
            translator.counts.update(answer.cuts)
        return [[answer.sentence for answer in chain.answers] for chain in documents]

    def _chain(self, document: _Document) -> Chain[_Given, _Answer]:
        weights, first = (len(source) + 1 for source in document.sources), self._latest(document.request.given)
        return Chain(weights, first, lambda _: (), self._guesser, self._translator.report)

    def _latest(self, given: Sequence[str | tuple[int, ...]]) -> _Given:
        return tuple(given[max(0, len(given) - self._translator.context) :])

    def _answers(
        self, documents: dict[Chain[_Given, _Answer], _Document], questions: Sequence[Question[_Given, _Answer]]
    ) -> Iterator[Link[_Given, _Answer]]:
        """A sentence that is asked again after the same translations is steered again, but not searched again."""
        asked = [(documents[each.chain], (each.position, each.state)) for each in questions]
        pieces = [document.piece(*key) for document, key in asked]
        new = [n for n, (document, key) in enumerate(asked) if key not in document.drafts]
        for n, (sentence,) in zip(new, self._translator.unsteered([pieces[n] for n in new]), strict=True):
            document, key = asked[n]
            document.drafts[key] = _Draft(sentence, pieces[n].cuts, sum(pieces[n].searched))
        drafts = [document.drafts[key] for document, key in asked]
        results = self._translator.steered(pieces, [[draft.sentence] for draft in drafts])
        for question, piece, draft, (sentence,) in zip(questions, pieces, drafts, results, strict=True):
            documents[question.chain].note(question.position, sentence)
            after = self._latest([*piece.given, sentence.as_context()])
            yield Link(_Answer(sentence, dict(piece.settled), draft.cuts), after, draft.searched)
