"""Beam search for translations that must hold given phrases, by dynamic beam allocation (Post & Vilar 2018).

Hypotheses that have written equally much of the phrases form a bank, and the banks share the beam's places evenly. So
a hypothesis that has paid for an unlikely phrase does not compete with those that have yet to.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from docfuse.models.native.transfer import upload
from docfuse.models.scorer import Ids, Prompt
from docfuse.search.beam import Beams, Goals, Hypothesis, Live, normalised
from docfuse.search.scheduler import Pending, Scheduler, Searcher
from docfuse.search.stepping import Batch, PlainStepper

_Required = tuple[tuple[Ids, ...], ...]
_Extension = tuple[float, int, int]
"""A total score, the place of the hypothesis that is extended, and the subword."""


class ConstrainedBeams(Beams):
    """Searches each prompt under its `required` phrases. A search that finds nothing gives no sentences."""

    def _new_stepper(self) -> PlainStepper:
        """The choice needs all the scores, which only the plain stepper gives."""
        return PlainStepper(self.system, self._mixer, self.settings.precision, self._share, self.evaluated)

    def _extensions(self, batch: Batch, live: Live) -> list[np.ndarray]:
        assert isinstance(self._stepper, PlainStepper)
        scores = self._stepper.mixture(batch).scores()  # [G, K, V]
        going_on, ending = (upload(each, scores.device) for each in (batch.going_on, batch.ending))
        ended = (ending + scores[..., self._eos]).tolist()
        scores = scores.add_(self.system.barred).add_(going_on[..., None])
        scores[..., self._eos] = -torch.inf
        chosen = [
            self._choose(prompt.required, [tuple(ids[:count][::-1]) for ids in own], own_scores.cpu(), own_ended)
            for prompt, own, count, own_scores, own_ended in zip(
                self.prompts, live.tokens.tolist(), batch.steps.tolist(), scores, ended, strict=True
            )
        ]
        kinds = np.float32, np.int64, np.int64
        return [np.array([[each[n] for each in own] for own in chosen], kind) for n, kind in enumerate(kinds)]

    def _choose(self, required: _Required, written: list[Ids], scores: Tensor, ended: list[float]) -> list[_Extension]:
        """One beam's 2K extensions: the best of each bank, from the furthest bank down, then each second best."""
        size, width = 2 * len(written), scores.size(1)
        best = scores.flatten().topk(size).indices.tolist()
        pairs = {divmod(index, width) for index in best} | set(enumerate(scores.argmax(dim=1).tolist()))
        progress = [_progress(required, ids) for ids in written]
        pairs |= {(place, token) for place, (_, wanted) in enumerate(progress) for token in wanted}
        places, tokens = zip(*pairs, strict=True)
        found = list(zip(scores[list(places), list(tokens)].tolist(), places, tokens, strict=True))
        found += [(ended[place], place, self._eos) for place, (_, wanted) in enumerate(progress) if not wanted]
        ranks, ranked = Counter[tuple[int, int]](), []
        for total, place, token in sorted((each for each in found if each[0] > -torch.inf), reverse=True):
            met, begun = bank = _progress(required, (*written[place], token))[0]
            ranked.append(((ranks[bank], -met, -begun), (total, place, token)))
            ranks[bank] += 1
        nothing = (-torch.inf, 0, int(self._eos == 0))  # any subword but the end symbol
        return [*(extension for _, extension in sorted(ranked)), *[nothing] * size][:size]

    def _are_over(self, goals: Goals, live: Live) -> np.ndarray:
        """Only one bank can finish, so the search does not wait for a whole beam of finished hypotheses."""
        return goals.best_score >= normalised(live.total.max(axis=1), goals.steps, self.settings)

    def _hypothesis(self, tokens: list[int], score: float) -> Hypothesis:
        return Hypothesis((), score) if score == -torch.inf else super()._hypothesis(tokens, score)


@lru_cache(4096)
def _progress(required: _Required, written: Ids) -> tuple[tuple[int, int], frozenset[int]]:
    """A hypothesis's bank, and the subwords that would begin or continue a phrase that it lacks.

    The bank is how many phrases it holds, and how many subwords of a further one it ends in.
    """
    text = _as_text(written)
    lacking = [spellings for spellings in required if not any(_as_text(ids) in text for ids in spellings)]
    begun = [
        (length, ids[length])
        for spellings in lacking
        for ids in spellings
        for length in range(len(ids))
        if written[len(written) - length :] == ids[:length]
    ]
    return (len(required) - len(lacking), max(begun, default=(0, 0))[0]), frozenset(token for _, token in begun)


def _as_text(ids: Ids) -> str:
    """One character for each subword, so that `in` finds a run of them."""
    return "".join(map(chr, ids))


def search_each(beams: Searcher, prompts: Iterable[Prompt], batch_size: int) -> dict[Prompt, Hypothesis]:
    """Search prompts that do not depend on each other."""
    found: dict[Prompt, Hypothesis] = {}

    def pending(prompt: Prompt) -> Pending:
        return Pending(prompt, len(prompt.source[-1]), 0, lambda best: found.update({prompt: best}))

    Scheduler(beams, batch_size, share=False).run(map(pending, prompts))
    return found
