"""Translating documents. A sentence needs the translations before it, so batches run across documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import torch

from docfuse.corpus.testsets import Passage
from docfuse.models.scorer import Ids, Prompt
from docfuse.search.beam import beam_search, length_limit
from docfuse.search.prompts import batches, recent, source_limit, split_overlong
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System

_CHUNK_SENTENCES = 10_000  # read ahead, so that sentences of like length meet and memory stays flat
_TOKENS_A_ROW = 128
# Scores [G, K, V] a step. On a CPU they should stay in its cache; a GPU needs more to be busy.
_SCORES = {"cpu": 2**20, "cuda": 2**26}
_ROWS = {"cpu": 384, "cuda": 4096}
_LEAST_ROWS = 192  # below this, reading the weights costs more than using them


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
    def __init__(self, system: System, settings: BeamSettings, batch_size: int | None = None) -> None:
        self.system, self.models, self.settings = system, system.models, settings
        kind = "cuda" if self.models.device.type == "cuda" else "cpu"
        rows = min(max(_SCORES[kind] // len(self.models.vocabulary), _LEAST_ROWS), _ROWS[kind])
        self.batch_size = batch_size or max(1, rows // settings.beam)
        self.counts: Counter[str] = Counter()
        """What had to be cut to fit the models."""

    def translate(self, requests: Iterable[Request]) -> Iterator[list[str]]:
        """Yield each document's translation, in order: one line for each sentence."""
        for chunk in chunks(requests, self.batch_size if self._reads_own_output else 1):
            drafts = [self._draft(request) for request in chunk]
            for wave in self._waves(drafts):
                self._translate_wave(wave)
            yield from map(self._text, drafts)

    def _draft(self, request: Request) -> _Draft:
        encode = self.models.vocabulary.encode
        parts = [split_overlong(tuple(encode(text)), self.models, self.counts) for text in request.source]
        return _Draft(request, [part for line in parts for part in line], [0, *accumulate(map(len, parts))])

    def _text(self, draft: _Draft) -> list[str]:
        decode = self.models.vocabulary.decode
        spans = pairwise(draft.bounds[draft.request.context :])
        return [decode(index for part in range(*span) for index in draft.target[part]) for span in spans]

    @property
    def _reads_own_output(self) -> bool:
        """A document TM generates its context afresh ('last sentence'); only an LM beside a sentence TM waits."""
        return self.models.context("lm") > 0 and self.models.context("tm") == 0

    def _waves(self, drafts: list[_Draft]) -> Iterator[list[tuple[_Draft, int]]]:
        """Groups of parts that do not depend on each other."""
        if self._reads_own_output:
            position = 0
            while drafts := [draft for draft in drafts if position < len(draft.source)]:
                yield [(draft, position) for draft in drafts]
                position += 1
        else:
            yield [(d, part) for d in drafts for part in range(d.bounds[d.request.context], len(d.source))]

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

    def _translate_wave(self, wave: list[tuple[_Draft, int]]) -> None:
        waiting: dict[Prompt, list[tuple[_Draft, int]]] = {}  # equal prompts are searched once
        for draft, part in wave:
            waiting.setdefault(self._prompt(draft, part), []).append((draft, part))
        tokens = self.batch_size * _TOKENS_A_ROW
        for batch in batches(waiting, lambda prompt: sum(map(len, prompt.source)), self.batch_size, tokens):
            for prompt, target in zip(batch, self._search(batch), strict=True):
                for draft, part in waiting[prompt]:
                    draft.target[part] = target

    def _search(self, batch: list[Prompt]) -> list[Ids]:
        try:
            return [found.sentences[-1] for found in beam_search(self.system, batch, self.settings)]
        except torch.cuda.OutOfMemoryError:
            if len(batch) == 1:
                raise
        # Outside the handler, whose traceback holds the failed search's tensors.
        half = self.batch_size = len(batch) // 2
        return self._search(batch[:half]) + self._search(batch[half:])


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
