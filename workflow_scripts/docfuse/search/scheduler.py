"""Keeping the beams full: which waiting sentences join the search, and when."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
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
_CALM_STEPS, _GROWTH = 128, 4  # after this many full steps that fit, a batch that was halved grows by a quarter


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
    finish: Callable[[Hypothesis], Iterable["Pending"] | None]
    """Takes the sentence's translation, and returns the sentences that were waiting for it."""
    portion: int = 0
    """Which portion of a stream it came in with. Earlier portions go first, since results go out in order."""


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


class Places:
    """How many sentences are searched at once. The number is halved when memory runs out, and then grows back."""

    def __init__(self, most: int) -> None:
        self.most = self.count = most
        self._calm, self._patience = 0, _CALM_STEPS // 2

    def overflowed(self, sentences: int) -> None:
        """A failure loses the whole batch's work, so each one doubles the wait before the batch grows."""
        self.count, self._calm, self._patience = sentences // 2, 0, 2 * self._patience

    def fitted(self) -> None:
        """Note a step that had more sentences to search than places, and did not run out of memory."""
        self._calm += 1
        if self._calm >= self._patience:
            if self.count == self.most:
                self._patience = _CALM_STEPS // 2
            self.count, self._calm = min(self.most, self.count + max(1, self.count // _GROWTH)), 0


class Scheduler:
    """A finished sentence's place goes to the sentence with the most work behind it, so all documents end together.

    Sentences that nothing waits for thus join by length, the longest first, and a batch needs little padding.
    With `share`, the search runs in waves instead, each with all the variants of its sentences.
    """

    def __init__(self, beams: Searcher, size: int | Places, share: bool) -> None:
        self.beams, self._share = beams, share
        self.places = size if isinstance(size, Places) else Places(size)
        self._in_waves = share or not all(scorer.refills for scorer in beams.system.models.scorers.values())
        self.unfinished = 0
        """How many sentences are running or waiting. Equal ones count separately, although they share a place."""
        self._known: dict[Prompt, Hypothesis] = {}  # equal prompts are searched once
        self._stale = 0  # how many of them were known at the last `forget`
        self._waiting: dict[Prompt, list[Pending]] = {}
        self._groups: dict[tuple, list[Prompt]] = {}
        self._order: list[tuple] = []  # a heap of the groups' keys
        if beams.prompts:  # left by a call that was interrupted, or by guesses that were not needed
            beams.clear()

    @property
    def free(self) -> int:
        """How many places no sentence has or is waiting for. It is negative if there are too few."""
        return self.places.count - len(self._waiting)

    def run(self, ready: Iterable[Pending]) -> None:
        """Search these sentences, and all that wait for them."""
        self.add(ready)
        while self._waiting:
            self.step()

    def add(self, ready: Iterable[Pending]) -> None:
        for first in ready:
            stack = [first]
            while stack:
                pending = stack.pop()
                if best := self._known.get(pending.prompt):
                    stack += pending.finish(best) or ()
                    continue
                if pending.prompt not in self._waiting:
                    self._queue(pending)
                self._waiting.setdefault(pending.prompt, []).append(pending)
                self.unfinished += 1

    def step(self) -> None:
        """Run one search step, if there is anything to search."""
        for prompt, best in self._step() if self._waiting else ():
            self._known[prompt] = best
            for pending in self._waiting.pop(prompt):
                self.unfinished -= 1
                self.add(pending.finish(best) or ())

    def forget(self) -> None:
        """Drop the results that were found before the last call of this, so that a stream's memory stays flat."""
        self._known = dict(islice(self._known.items(), self._stale, None))
        self._stale = len(self._known)

    def _queue(self, pending: Pending) -> None:
        key: tuple = (pending.portion, -pending.remaining)
        if self._share:
            key = (pending.wave, _length(pending.prompt), pending.prompt.source)
        elif self._in_waves:  # sentences of like length end together
            key = (pending.portion, pending.wave, -_length(pending.prompt))
        if key not in self._groups:
            heapq.heappush(self._order, key)
        self._groups.setdefault(key, []).append(pending.prompt)

    def _joining(self) -> list[Prompt]:
        running = self.beams.prompts
        places = self.places.count - len(running)
        could_join = min(places, len(self._waiting) - len(running))
        if (self._in_waves and running) or could_join * _JOINING_SHARE < len(running):
            return []
        tokens = self.places.count * _TOKENS_A_SENTENCE - sum(map(_length, running))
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
            ended = self.beams.step(joining)
        except torch.cuda.OutOfMemoryError:
            if len(batch) == 1:
                raise
        else:
            if self.free <= 0:
                self.places.fitted()
            return ended
        # Outside the handler, whose traceback holds the failed step's tensors.
        self.places.overflowed(len(batch))
        self.beams.clear()
        for prompt in batch:
            self._queue(self._waiting[prompt][0])
        return []


def _length(prompt: Prompt) -> int:
    return sum(map(len, prompt.source))
