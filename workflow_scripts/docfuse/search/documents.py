"""Translating documents by beam search. A sentence needs the translations before it, so batches span documents."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from docfuse.errors import UserError
from docfuse.models.scorer import Ids, Prompt, TextScorer
from docfuse.search import scheduler
from docfuse.search.beam import Beams, Hypothesis, length_limit
from docfuse.search.prompts import recent, source_limit, split_overlong
from docfuse.search.requests import Request, Translation, chunks
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System
from docfuse.search.windows import Search, Windows


class Found(NamedTuple):
    """One beam search and its result. An overlong line has one for each of its parts, and an empty line none."""

    prompt: Prompt
    best: Hypothesis
    place: int = -1
    """Which of the sentences that the search translated together is meant."""

    @property
    def target(self) -> Ids:
        return self.best.sentences[self.place]


@dataclass
class _Document:
    """A document being translated, in parts: its sentences, with overlong ones cut and empty ones removed."""

    request: Request
    source: list[Ids]
    bounds: list[int]  # the parts of sentence n are bounds[n] to bounds[n + 1]
    known: dict[int, Ids]  # translations that were given
    found: dict[int, Found] = field(default_factory=dict)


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
    ) -> None:
        """A grid search gives its number of points as `variants`. Its requests then share work, and are all read first.

        `keeps_all` keeps each search's other hypotheses. `progress` is told how many more sentences are done.
        """
        self.system, self.models, self.settings, self._share = system, system.models, settings, variants > 0
        self.batch_size = batch_size or scheduler.batch_size(self.models, settings.beam, variants)
        self.counts: Counter[str] = Counter()
        """How often text had to be cut to fit the models, by kind of cut."""
        self.beams = self._searcher(keeps_all)
        self.windows, self._progress = Windows.of(self.models, settings.context), progress
        # An LM of another vocabulary cuts its own context, to its budget of tokens.
        self._has_budget = any(isinstance(scorer, TextScorer) for scorer in self.models.every_scorer)
        self._encode = lru_cache(4096)(lambda text: tuple(system.models.vocabulary.encode_source(text)))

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
        documents = self.batch_size if self.windows.is_chained else 1
        for chunk in [requests] if self._share else chunks(requests, documents):
            yield from self._search_chunk(chunk)

    def _search_chunk(self, requests: Iterable[Request]) -> Iterator[list[list[Found]]]:
        documents = [self._document(request) for request in requests]
        schedule = scheduler.Scheduler(self.beams, self.batch_size, self._share)
        schedule.run(first for document in documents for first in self._first_searches(document))
        self.batch_size = schedule.size
        for document in documents:
            spans = pairwise(document.bounds[document.request.context :])
            yield [[document.found[part] for part in range(*span)] for span in spans]

    def _document(self, request: Request) -> _Document:
        parts = [split_overlong(self._encode(text), self.models, self.counts) for text in request.source]
        bounds, given = [0, *accumulate(map(len, parts))], request.given
        if self.windows.strategy == "reference" and len(given := request.reference) != len(parts):
            raise UserError("the strategy `reference` needs a reference for every sentence")
        known: dict[int, Ids] = {}
        for (start, end), text in zip(pairwise(bounds), given, strict=False):
            ids = tuple(self.models.vocabulary.encode(text)) if isinstance(text, str) else text
            known |= {part: ids if part == end - 1 else () for part in range(start, end)}
        return _Document(request, [part for line in parts for part in line], bounds, known)

    def _first_searches(self, document: _Document) -> Iterator[scheduler.Pending]:
        start, given = document.bounds[document.request.context], document.bounds[len(document.request.given)]
        for chain in self.windows.chains(len(document.source), start, given):
            if chain:
                remaining = sum(len(document.source[search.last]) for search in chain)
                yield self._pending(document, chain, 0, {}, remaining)

    def _pending(
        self, document: _Document, chain: list[Search], position: int, own: dict[int, Ids], remaining: int
    ) -> scheduler.Pending:
        """The search at `position` in a chain of searches. `own` holds what the chain has translated so far."""
        search = chain[position]
        prompt = self._prompt(document, search, own)

        def finish(best: Hypothesis) -> scheduler.Pending | None:
            own[search.last] = best.sentences[-1]
            kept = range(search.kept, search.last + 1)
            document.found |= {part: Found(prompt, best, part - search.last - 1) for part in kept}
            if self._progress:
                self._progress(len(kept))
            if position + 1 < len(chain):
                return self._pending(document, chain, position + 1, own, remaining - len(document.source[search.last]))
            return None

        return scheduler.Pending(prompt, remaining, position, finish)

    def _prompt(self, document: _Document, search: Search, own: dict[int, Ids]) -> Prompt:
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
        source = (*recent(earlier, windows.source, room - len(following), self.counts), *needed)
        parts = range(max(search.earliest, search.first - windows.target), search.first)
        context = tuple(own[part] if part in own else document.known[part] for part in parts)
        context = context if all(context) else tuple(filter(None, context))
        if not self._has_budget:
            room = positions - 1 - length_limit(source[-1], self.settings, positions)
            context = recent(context, windows.target, room, self.counts)
        return Prompt(source, context, min(end - search.first, len(source)), document.request.variant, following)
