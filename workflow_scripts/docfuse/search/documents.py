"""Translating documents. A sentence needs the translations before it, so batches run across documents."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from docfuse.errors import UserError
from docfuse.methods.nbest import Reranking
from docfuse.models.scorer import Ids, Prompt, TextScorer
from docfuse.search import scheduler
from docfuse.search.beam import Beams, Hypothesis, length_limit
from docfuse.search.prompts import recent, source_limit, split_overlong
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System
from docfuse.search.windows import Search, Windows
from docfuse.testsets.passages import Passage

_CHUNK_SENTENCES = 5000  # read ahead, so that the batch stays full and memory stays flat


@dataclass(frozen=True)
class Request:
    """A document to translate."""

    source: Sequence[str]
    context: int = 0
    """How many of its first sentences are only context, and left out of the result."""
    variant: int = 0
    given: Sequence[str | Ids] = ()
    """The translations of those, where they are known."""
    reference: Sequence[str] = ()
    """Of every sentence, for the strategy `reference`."""
    following: Sequence[str] = ()
    """Source sentences after its last."""

    @classmethod
    def of(cls, passage: Passage, variant: int = 0) -> "Request":
        context = passage.source_context
        reference = [*[""] * len(context), *passage.reference_context, *passage.reference]
        source = [*context, *passage.source]
        return cls(source, len(context), variant, reference=reference[-len(source) :], following=passage.following)


class Found(NamedTuple):
    """A sentence's search. An overlong line has one for each of its parts, and an empty line none."""

    prompt: Prompt
    best: Hypothesis
    place: int = -1
    """Among the sentences that were translated together."""

    @property
    def target(self) -> Ids:
        return self.best.sentences[self.place]


@dataclass
class _Draft:
    """A document on its way, as parts: its sentences, with overlong ones cut and empty ones gone."""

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
        progress: Callable[[int], object] = int,
    ) -> None:
        """With a number of `variants`, requests are the same documents at a grid's points, and are all read first.

        `keeps_all` keeps each search's other hypotheses. `progress` is told how many more sentences are done.
        """
        self.system, self.models, self.settings, self._share = system, system.models, settings, variants > 0
        self.batch_size = batch_size or scheduler.batch_size(self.models, settings.beam, variants)
        self.counts: Counter[str] = Counter()
        """What had to be cut to fit the models."""
        self.beams = Reranking(system, settings) if settings.rerank else Beams(system, settings, self._share, keeps_all)
        self.windows, self._progress = Windows.of(self.models, settings.context), progress
        # Such an LM cuts its own context.
        self._has_budget = any(isinstance(scorer, TextScorer) for scorer in self.models.every_scorer)
        self._encode = lru_cache(4096)(lambda text: tuple(system.models.vocabulary.encode_source(text)))

    def translate(self, requests: Iterable[Request]) -> Iterator[list[str]]:
        """Yield each document's translation, in order: one line for each sentence."""
        return ([self.text(line) for line in document] for document in self.search(requests))

    def text(self, line: Iterable[Found]) -> str:
        return self.models.vocabulary.decode(index for part in line for index in part.target)

    def search(self, requests: Iterable[Request]) -> Iterator[list[list[Found]]]:
        """The same, with each line's searches."""
        documents = self.batch_size if self.windows.is_chained else 1
        for chunk in [requests] if self._share else chunks(requests, documents):
            yield from self._search_chunk(chunk)

    def _search_chunk(self, requests: Iterable[Request]) -> Iterator[list[list[Found]]]:
        drafts = [self._draft(request) for request in requests]
        schedule = scheduler.Scheduler(self.beams, self.batch_size, self._share)
        schedule.run(task for draft in drafts for task in self._first_tasks(draft))
        self.batch_size = schedule.size
        for draft in drafts:
            spans = pairwise(draft.bounds[draft.request.context :])
            yield [[draft.found[part] for part in range(*span)] for span in spans]

    def _draft(self, request: Request) -> _Draft:
        parts = [split_overlong(self._encode(text), self.models, self.counts) for text in request.source]
        bounds, given = [0, *accumulate(map(len, parts))], request.given
        if self.windows.strategy == "reference" and len(given := request.reference) != len(parts):
            raise UserError("the strategy `reference` needs a reference for every sentence")
        known: dict[int, Ids] = {}
        for (start, end), text in zip(pairwise(bounds), given, strict=False):
            ids = tuple(self.models.vocabulary.encode(text)) if isinstance(text, str) else text
            known |= {part: ids if part == end - 1 else () for part in range(start, end)}
        return _Draft(request, [part for line in parts for part in line], bounds, known)

    def _first_tasks(self, draft: _Draft) -> Iterator[scheduler.Task]:
        request = draft.request
        for chain in self.windows.chains(
            len(draft.source), draft.bounds[request.context], draft.bounds[len(request.given)]
        ):
            if chain:
                remaining = sum(len(draft.source[search.last]) for search in chain)
                yield self._task(draft, chain, 0, {}, remaining)

    def _task(
        self, draft: _Draft, chain: list[Search], step: int, own: dict[int, Ids], remaining: int
    ) -> scheduler.Task:
        """`own` holds what the chain has translated."""
        search = chain[step]
        prompt = self._prompt(draft, search, own)

        def finish(best: Hypothesis) -> scheduler.Task | None:
            own[search.last] = best.sentences[-1]
            kept = range(search.kept, search.last + 1)
            draft.found |= {part: Found(prompt, best, part - search.last - 1) for part in kept}
            self._progress(len(kept))
            if step + 1 < len(chain):
                return self._task(draft, chain, step + 1, own, remaining - len(draft.source[search.last]))
            return None

        return scheduler.Task(prompt, remaining, step, finish)

    def _prompt(self, draft: _Draft, search: Search, own: dict[int, Ids]) -> Prompt:
        windows, positions, end = self.windows, self.models.max_positions, search.last + 1
        following: Ids = ()
        if windows.following:
            following = next(iter([*draft.source[end : end + 1], *map(self._encode, draft.request.following)]), ())
        # Sentences that are kept must stay, whatever their length.
        needed = draft.source[min(search.kept, search.last) : end]
        room = source_limit(self.models) - sum(len(sentence) + 1 for sentence in needed)
        following = following if len(following) < room else ()
        earlier = draft.source[max(0, search.last - windows.source) : end - len(needed)]
        source = (*recent(earlier, windows.source, room - len(following), self.counts), *needed)
        parts = range(max(search.earliest, search.first - windows.target), search.first)
        context = tuple(own[part] if part in own else draft.known[part] for part in parts)
        context = context if all(context) else tuple(filter(None, context))
        if not self._has_budget:
            room = positions - 1 - length_limit(source[-1], self.settings, positions)
            context = recent(context, windows.target, room, self.counts)
        return Prompt(source, context, min(end - search.first, len(source)), draft.request.variant, following)


def chunks(requests: Iterable[Request], documents: int = 1) -> Iterator[list[Request]]:
    """Of long documents, such as films, a chunk takes enough to fill a batch with one sentence from each."""
    chunk: list[Request] = []
    sentences = 0
    for request in requests:
        chunk.append(request)
        sentences += max(1, len(request.source))
        if sentences >= _CHUNK_SENTENCES * (1 if len(chunk) >= documents else 50):
            yield chunk
            chunk, sentences = [], 0
    if chunk:
        yield chunk
