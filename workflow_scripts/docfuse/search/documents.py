"""Translating documents. A sentence needs the translations before it, so batches run across documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise

from docfuse.corpus.testsets import Passage
from docfuse.models.scorer import Ids, Prompt
from docfuse.search import scheduler
from docfuse.search.beam import Beams, length_limit
from docfuse.search.prompts import recent, source_limit, split_overlong
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System

_CHUNK_SENTENCES = 10_000  # read ahead, so that the batch stays full and memory stays flat


@dataclass(frozen=True)
class Request:
    """A document to translate."""

    source: Sequence[str]
    context: int = 0
    """How many of its first sentences are only context, and left out of the result."""
    variant: int = 0

    @classmethod
    def of(cls, passage: Passage, variant: int = 0) -> "Request":
        return cls([*passage.source_context, *passage.source], len(passage.source_context), variant)


@dataclass
class _Draft:
    """A document on its way, as parts: its sentences, with overlong ones cut and empty ones gone."""

    request: Request
    source: list[Ids]
    bounds: list[int]  # the parts of sentence n are bounds[n] to bounds[n + 1]
    target: dict[int, Ids] = field(default_factory=dict)


class Translator:
    def __init__(
        self, system: System, settings: BeamSettings, batch_size: int | None = None, variants: int = 0
    ) -> None:
        """With a number of `variants`, requests are the same documents at a grid's points, and are all read first."""
        self.system, self.models, self.settings, self._share = system, system.models, settings, variants > 0
        self.batch_size = batch_size or scheduler.batch_size(self.models, settings.beam, variants)
        self.counts: Counter[str] = Counter()
        """What had to be cut to fit the models."""
        self.beams = Beams(system, settings, self._share)
        self._encode = lru_cache(4096)(lambda text: tuple(system.models.vocabulary.encode(text)))

    def translate(self, requests: Iterable[Request]) -> Iterator[list[str]]:
        """Yield each document's translation, in order: one line for each sentence."""
        documents = self.batch_size if self._reads_own_output else 1
        for chunk in [requests] if self._share else chunks(requests, documents):
            drafts = [self._draft(request) for request in chunk]
            schedule = scheduler.Scheduler(self.beams, self.batch_size, self._share)
            schedule.run(task for draft in drafts for task in self._first_tasks(draft))
            self.batch_size = schedule.size
            yield from map(self._text, drafts)

    def _draft(self, request: Request) -> _Draft:
        parts = [split_overlong(self._encode(text), self.models, self.counts) for text in request.source]
        return _Draft(request, [part for line in parts for part in line], [0, *accumulate(map(len, parts))])

    def _text(self, draft: _Draft) -> list[str]:
        decode = self.models.vocabulary.decode
        spans = pairwise(draft.bounds[draft.request.context :])
        return [decode(index for part in range(*span) for index in draft.target[part]) for span in spans]

    @property
    def _reads_own_output(self) -> bool:
        """A document TM generates its context afresh ('last sentence'); only an LM beside a sentence TM waits."""
        return self.models.context("lm") > 0 and self.models.context("tm") == 0

    def _first_tasks(self, draft: _Draft) -> list[scheduler.Task]:
        """The parts that wait for no other."""
        if self._reads_own_output:
            return [self._task(draft, 0, sum(map(len, draft.source)))] if draft.source else []
        parts = range(draft.bounds[draft.request.context], len(draft.source))
        return [self._task(draft, part, len(draft.source[part])) for part in parts]

    def _task(self, draft: _Draft, part: int, remaining: int) -> scheduler.Task:
        chained = self._reads_own_output

        def finish(target: Ids) -> scheduler.Task | None:
            draft.target[part] = target
            if chained and part + 1 < len(draft.source):
                return self._task(draft, part + 1, remaining - len(draft.source[part]))
            return None

        return scheduler.Task(self._prompt(draft, part), remaining, part if chained else 0, finish)

    def _prompt(self, draft: _Draft, part: int) -> Prompt:
        source, variant = draft.source[part], draft.request.variant
        if self._reads_own_output:
            size, positions = self.models.context("lm"), self.models.max_positions
            earlier = [draft.target[index] for index in range(max(0, part - size), part)]
            room = positions - 1 - length_limit(source, self.settings, positions)
            return Prompt((source,), recent(earlier, size, room, self.counts), variant=variant)
        size, room = self.models.context("tm"), source_limit(self.models) - len(source) - 1
        window = (*recent(draft.source[max(0, part - size) : part], size, room, self.counts), source)
        return Prompt(window, sentences=len(window), variant=variant)


def chunks(requests: Iterable[Request], documents: int = 1) -> Iterator[list[Request]]:
    """Of long documents, such as films, a chunk takes enough to fill a batch with one sentence from each."""
    chunk: list[Request] = []
    sentences = 0
    for request in requests:
        chunk.append(request)
        sentences += max(1, len(request.source))
        if sentences >= _CHUNK_SENTENCES * (1 if len(chunk) >= documents else 25):
            yield chunk
            chunk, sentences = [], 0
    if chunk:
        yield chunk
