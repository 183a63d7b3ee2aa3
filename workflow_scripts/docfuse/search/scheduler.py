"""Keeping the beams full: which waiting sentences join the search, and when."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import torch

from docfuse.models.ensemble import Ensemble
from docfuse.models.scorer import Prompt
from docfuse.search.beam import Hypothesis
from docfuse.search.system import System

_TOKENS_A_SENTENCE = 128  # source tokens; a batch of longer sentences holds fewer of them
_CPU_SCORES, _CPU_ROWS = 2**23, (384, 1536)  # enough rows to outweigh reading the weights and a step's fixed cost
_SHARED_SCORES, _MOST_ROWS = (2**26, 2**29), 24_000
_CPU_CACHES = 2**32  # bytes
_JOINING_SHARE = 8  # sentences join once they are an eighth of those running, so that the encoder has a batch too


class Searcher(Protocol):
    """What the scheduler drives. `Beams` is the usual one, and documents each member."""

    system: System
    prompts: list[Prompt]
    evaluated: Counter[str]

    def step(self, joining: Sequence[Prompt] = ()) -> list[tuple[Prompt, Hypothesis]]: ...

    def clear(self) -> None: ...


@dataclass(frozen=True)
class Pending:
    """A sentence that is ready to be searched."""

    prompt: Prompt
    remaining: int
    """The source subwords of this sentence and of all that wait for it."""
    wave: int
    """How many sentences it had to wait for."""
    finish: Callable[[Hypothesis], "Pending | None"]
    """Takes the sentence's translation, and returns the sentence that was waiting for it."""


def batch_size(models: Ensemble, beam: int, variants: int = 0) -> int:
    """How many sentences to search at once. `variants` is the number of points in a grid search."""
    subwords = len(models.vocabulary)
    caches = sum(scorer.cache_bytes for scorer in models.every_scorer) * _TOKENS_A_SENTENCE * (2 + beam // 4)
    caches //= min(max(variants // 4, 1), 16)  # grid points share most of theirs
    if models.device.type == "cuda":
        # Half the free memory, for a dozen copies of the scores and for a beam's share of the caches.
        unused = torch.cuda.memory_reserved(models.device) - torch.cuda.memory_allocated(models.device)
        free = torch.cuda.mem_get_info(models.device)[0] + unused
        return max(1, min(free // 2 // (12 * 4 * subwords * beam + caches), _MOST_ROWS // beam))
    if variants:
        # The larger size only to keep one sentence's points together, which then need far fewer rows than places.
        usual, most = (min(scores // subwords, _MOST_ROWS) // beam for scores in _SHARED_SCORES)
        return max(1, min(max(usual, min(variants, most)), _CPU_CACHES // caches))
    scores = subwords * len(models.scorers)  # in one row, since each model keeps its own
    rows = min(max(_CPU_SCORES // scores, _CPU_ROWS[0]), _CPU_ROWS[1])
    return max(1, min(rows // beam, _CPU_CACHES // caches))


class Scheduler:
    """A finished sentence's place goes to the sentence with the most work behind it, so all documents end together.

    With `share`, the search runs in waves instead, each with all the variants of its sentences.
    """

    def __init__(self, beams: Searcher, size: int, share: bool) -> None:
        self.beams, self.size, self._share = beams, size, share
        self._in_waves = share or not all(scorer.refills for scorer in beams.system.models.scorers.values())

    def run(self, ready: Iterable[Pending]) -> None:
        self._known: dict[Prompt, Hypothesis] = {}  # equal prompts are searched once
        self._waiting: dict[Prompt, list[Pending]] = {}
        self._groups: dict[tuple, list[Prompt]] = {}
        self._order: list[tuple] = []  # a heap of the groups' keys
        if self.beams.prompts:  # left by a call that was interrupted
            self.beams.clear()
        for pending in ready:
            self._add(pending)
        while self._waiting:
            for prompt, best in self._step():
                self._known[prompt] = best
                for pending in self._waiting.pop(prompt):
                    self._add(pending.finish(best))

    def _add(self, pending: Pending | None) -> None:
        while pending and pending.prompt in self._known:
            pending = pending.finish(self._known[pending.prompt])
        if pending and pending.prompt in self._waiting:
            self._waiting[pending.prompt].append(pending)
        elif pending:
            self._waiting[pending.prompt] = [pending]
            self._queue(pending)

    def _queue(self, pending: Pending) -> None:
        key: tuple = (-pending.remaining,)
        if self._share:
            key = (pending.wave, _length(pending.prompt), pending.prompt.source)
        elif self._in_waves:  # sentences of like length end together
            key = (pending.wave, -_length(pending.prompt))
        if key not in self._groups:
            heapq.heappush(self._order, key)
        self._groups.setdefault(key, []).append(pending.prompt)

    def _joining(self) -> list[Prompt]:
        running = self.beams.prompts
        places = self.size - len(running)
        could_join = min(places, len(self._waiting) - len(running))
        if (self._in_waves and running) or could_join * _JOINING_SHARE < len(running):
            return []
        tokens = self.size * _TOKENS_A_SENTENCE - sum(map(_length, running))
        joining: list[Prompt] = []
        wave = self._order[0][0]
        while self._order and len(joining) < places and (tokens > 0 or not (running or joining)):
            key = self._order[0]
            group = self._groups[key]
            if self._share and joining and (key[0] != wave or len(joining) + len(group) > places):
                break
            count = min(len(group), places - len(joining)) if self._share else 1
            for _ in range(min(count, max(1, tokens // max(1, _length(group[-1]))))):
                joining.append(group.pop())
                tokens -= _length(joining[-1])
            if not group:
                del self._groups[heapq.heappop(self._order)]
        return joining

    def _step(self) -> list[tuple[Prompt, Hypothesis]]:
        batch = [*self.beams.prompts, *(joining := self._joining())]
        try:
            return self.beams.step(joining)
        except torch.cuda.OutOfMemoryError:
            if len(batch) == 1:
                raise
        # Outside the handler, whose traceback holds the failed step's tensors.
        self.size = len(batch) // 2
        self.beams.clear()
        for prompt in batch:
            self._queue(self._waiting[prompt][0])
        return []


def _length(prompt: Prompt) -> int:
    return sum(map(len, prompt.source))
