"""Translating documents by beam search. Documents stream through one running search, whose batch spans them.

A sentence may need the translations before it. Where documents are then too few to fill the batch, `chains` cuts them.
"""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from docfuse.errors import UserError
from docfuse.models.scorer import Ids, Prompt, TextScorer
from docfuse.search import scheduler
from docfuse.search.beam import Beams, Hypothesis, length_limit
from docfuse.search.chains import Chain, Guesser, Link, Question
from docfuse.search.prompts import recent, source_limit, split_overlong
from docfuse.search.requests import Request, Tentative, Translation, chunks
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System
from docfuse.search.windows import Search, Windows

_OPEN_PORTIONS = 2  # the next portion of a stream takes the places that the one before leaves free
_FEWER = 0.8  # cuts are planned again once the searches have dwindled to this share


class Found(NamedTuple):
    """One beam search and its result. An overlong line has one for each of its parts, and an empty line none."""

    prompt: Prompt
    best: Hypothesis
    place: int = -1
    """Which of the sentences that the search translated together is meant."""

    @property
    def target(self) -> Ids:
        return self.best.sentences[self.place]


class _Searched(NamedTuple):
    """The answer at one position of a chain of searches."""

    search: Search
    prompt: Prompt
    best: Hypothesis
    cuts: Counter[str]


_Window = tuple[Ids, ...]
"""The latest translations before a search, oldest first."""


@dataclass
class _Document:
    """A document being translated, in parts: its sentences, with overlong ones cut and empty ones removed."""

    request: Request
    source: list[Ids]
    bounds: list[int]  # the parts of sentence n are bounds[n] to bounds[n + 1]
    known: dict[int, Ids]  # translations that were given
    portion: int
    chains: dict[Chain[_Window, _Searched], list[Search]] = field(default_factory=dict)

    @property
    def is_done(self) -> bool:
        return all(chain.is_done for chain in self.chains)


class Translator:
    def __init__(
        self,
        system: System,
        settings: BeamSettings,
        batch_size: int | None = None,
        variants: int = 0,
        *,
        keeps_all: bool = False,
        progress: Callable[[int], object] | None = None,
        guesses: bool = True,
    ) -> None:
        """A grid search gives its number of points as `variants`. Its requests then share work, and are all read first.

        `keeps_all` keeps each search's other hypotheses. `progress` is told how many more sentences are done.
        Without `guesses`, a long document goes strictly sentence by sentence, which gives the same result more slowly.
        """
        self.system, self.models, self.settings, self._share = system, system.models, settings, variants > 0
        self.batch_size = batch_size or scheduler.batch_size(self.models, settings.beam, variants)
        self.counts: Counter[str] = Counter()
        """How often text had to be cut to fit the models, by kind of cut."""
        self.beams, self._keeps_all, self._is_searching = self._searcher(keeps_all), keeps_all, False
        self.windows, self._progress = Windows.of(self.models, settings.context), progress
        self.guesses, self._guesser = guesses and not self._share, Guesser(self.windows.target)
        # An LM of another vocabulary cuts its own context, to its budget of tokens.
        self._has_budget = any(isinstance(scorer, TextScorer) for scorer in self.models.every_scorer)
        self._encode = lru_cache(4096)(lambda text: tuple(system.models.vocabulary.encode_source(text)))

    @property
    def batch_size(self) -> int:
        """How many sentences are searched at once. It is lower for a while after memory has run out."""
        return self._places.count

    @batch_size.setter
    def batch_size(self, size: int) -> None:
        self._places = scheduler.Places(size)

    def _searcher(self, keeps_all: bool) -> scheduler.Searcher:
        return Beams(self.system, self.settings, self._share, keeps_all)

    def translate(self, requests: Iterable[Request]) -> Iterator[list[str]]:
        """Yield each document's translation, in order: one line for each sentence."""
        return ([sentence.text for sentence in document] for document in self.sentences(requests))

    def sentences(self, requests: Iterable[Request]) -> Iterator[list[Translation]]:
        """Yield each document's translation, with the searches that wrote each sentence."""
        return ([Translation(self.text(line), line) for line in document] for document in self.search(requests))

    def text(self, line: Iterable[Found]) -> str:
        return self.models.vocabulary.decode(index for part in line for index in part.target)

    def search(self, requests: Iterable[Request]) -> Iterator[list[list[Found]]]:
        """Yield each document's searches, sentence by sentence."""
        if self._is_searching:  # another of its generators has sentences in the beams
            yield from self._stream(requests, self._searcher(self._keeps_all))
            return
        self._is_searching = True
        try:
            yield from self._stream(requests, self.beams)
        finally:
            self._is_searching = False

    def chunks(self, requests: Iterable[Request]) -> Iterator[list[Request]]:
        """Group documents so that each group can fill the batch."""
        return chunks(requests, self.batch_size if self.windows.is_chained else 1, self.batch_size)

    def _stream(self, requests: Iterable[Request], beams: scheduler.Searcher) -> Iterator[list[list[Found]]]:
        """Free places go to the next portion of the input, and to guesses only if there is none to be read."""
        schedule = scheduler.Scheduler(beams, self._places, self._share)
        portions = enumerate([list(requests)] if self._share else self.chunks(requests))
        documents, planned = deque[_Document](), math.inf
        while True:
            while documents and documents[0].is_done:
                yield self._lines(documents.popleft())
            has_room = not documents or documents[-1].portion - documents[0].portion + 1 < _OPEN_PORTIONS
            if (schedule.free > 0 or not documents) and has_room and (portion := next(portions, None)):
                schedule.forget()
                documents += (begun := [self._document(request, portion[0]) for request in portion[1]])
                schedule.add(self._pending(d, first) for d in begun for chain in d.chains for first in chain.begin())
                planned = math.inf
                continue
            if not documents:
                return
            if self.guesses and schedule.unfinished < min(self.batch_size, _FEWER * planned):
                schedule.add(self._guessed(documents, self.batch_size - schedule.unfinished))
                planned = schedule.unfinished
            schedule.step()

    def _guessed(self, documents: Iterable[_Document], free: int) -> list[scheduler.Pending]:
        owners = {chain: each for each in documents for chain in each.chains} if self.windows.is_chained else {}
        return [
            self._pending(owners[each.chain], each) for each in self._guesser.guesses(owners, free, self.batch_size)
        ]

    def _lines(self, document: _Document) -> list[list[Found]]:
        """A finished document's searches. Their cuts are counted only now, to leave out those of wrong guesses."""
        found: dict[int, Found] = {}
        for search, prompt, best, cuts in (answer for chain in document.chains for answer in chain.answers):
            found |= {part: Found(prompt, best, part - search.last - 1) for part in range(search.kept, search.last + 1)}
            if cuts:
                self._counts_of(document.request).update(cuts)
        return [
            [found[part] for part in range(*span)] for span in pairwise(document.bounds[document.request.context :])
        ]

    def _counts_of(self, request: Request) -> Counter[str]:
        return request.cuts if isinstance(request, Tentative) else self.counts

    def _document(self, request: Request, portion: int) -> _Document:
        parts = [split_overlong(self._encode(text), self.models, self._counts_of(request)) for text in request.source]
        bounds, given = [0, *accumulate(map(len, parts))], request.given
        if self.windows.strategy == "reference" and len(given := request.reference) != len(parts):
            raise UserError("the strategy `reference` needs a reference for every sentence")
        known: dict[int, Ids] = {}
        for (start, end), text in zip(pairwise(bounds), given, strict=False):
            ids = tuple(self.models.vocabulary.encode(text)) if isinstance(text, str) else text
            known |= {part: ids if part == end - 1 else () for part in range(start, end)}
        document = _Document(request, [part for line in parts for part in line], bounds, known, portion)
        chains = self.windows.chains(len(document.source), bounds[request.context], bounds[len(request.given)])
        document.chains = {self._chain(document, searches): searches for searches in chains if searches}
        return document

    def _chain(self, document: _Document, searches: list[Search]) -> Chain[_Window, _Searched]:
        """A guess is that a search has nothing before it. Any other guess that is free would be wrong as often."""
        request, opening = document.request, searches[0]
        weights = (sum(map(len, document.source[search.first : search.last + 1])) for search in searches)
        before = range(max(opening.earliest, opening.first - self.windows.target), opening.first)
        progress = request.searched.append if isinstance(request, Tentative) else self.report
        return Chain(weights, tuple(document.known[part] for part in before), lambda _: (), self._guesser, progress)

    def report(self, sentences: int) -> None:
        """Tell `progress` that more sentences are done."""
        if self._progress:
            self._progress(sentences)

    def _pending(self, document: _Document, question: Question[_Window, _Searched]) -> scheduler.Pending:
        cuts: Counter[str] = Counter()
        chain, position = question.chain, question.position
        search = document.chains[chain][position]
        prompt = self._prompt(document, search, question.state, cuts)

        def finish(best: Hypothesis) -> Iterable[scheduler.Pending]:
            window = (*question.state, best.sentences[-1])[-self.windows.target :]
            link = Link(_Searched(search, prompt, best, cuts), window, len(range(search.kept, search.last + 1)))
            return map(partial(self._pending, document), chain.answered(question, link))

        return scheduler.Pending(prompt, chain.remaining(position), position, finish, document.portion)

    def _prompt(self, document: _Document, search: Search, context: _Window, cuts: Counter[str]) -> Prompt:
        windows, positions, end = self.windows, self.models.max_positions, search.last + 1
        following: Ids = ()
        if windows.following:
            after = [*document.source[end : end + 1], *map(self._encode, document.request.following)]
            following = after[0] if after else ()
        # Sentences that are kept must stay, whatever their length.
        needed = document.source[min(search.kept, search.last) : end]
        room = source_limit(self.models) - sum(len(sentence) + 1 for sentence in needed)
        following = following if len(following) < room else ()
        earlier = document.source[max(0, search.last - windows.source) : end - len(needed)]
        source = (*recent(earlier, windows.source, self.models.joined("tm"), room - len(following), cuts), *needed)
        context = context if all(context) else tuple(filter(None, context))
        if not self._has_budget:
            room = positions - 1 - length_limit(source[-1], self.settings, positions)
            context = recent(context, windows.target, self.models.joined("tm", "lm"), room, cuts)
        return Prompt(source, context, min(end - search.first, len(source)), document.request.variant, following)
