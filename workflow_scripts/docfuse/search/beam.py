"""Beam search with length normalisation, in which sentences can join and leave the batch at any step.

Each of the G sentences has a beam of K places, and a place holds one hypothesis or is empty. Shapes: see
`models.native.cache`. The beams are small NumPy arrays on the host, so they cost a GPU no launches and no waits.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import torch

from docfuse.errors import UserError
from docfuse.models.scorer import Ids, Prompt
from docfuse.search.fixed import FixedStepper, step_kind
from docfuse.search.mixing import Mixer
from docfuse.search.settings import BeamSettings
from docfuse.search.stepping import Batch, PlainStepper, Stepper, widened
from docfuse.search.system import System
from docfuse.search.text_fusion import TextFusion

_NEVER = np.float32(-np.inf)


@dataclass(frozen=True)
class Hypothesis:
    """A finished translation: one sentence, or several if a document TM translated a window."""

    sentences: tuple[Ids, ...]
    score: float
    """The sum of the subwords' scores, normalised by length."""
    alternatives: tuple["Hypothesis", ...] = ()
    """All finished hypotheses of the same search, the best first. Empty unless the search had `keeps_all`."""


@dataclass
class Live:
    """The unfinished hypotheses."""

    tokens: np.ndarray  # [G, K, T], the newest first
    total: np.ndarray  # [G, K]: the sum of their scores; minus infinity for an empty place
    text: np.ndarray  # [G, K]: the part of that sum that an LM of another vocabulary gave
    sentence: np.ndarray  # [G, K]: how many sentences of the window each has ended
    length: np.ndarray  # [G, K]: subwords in its current sentence
    parent: np.ndarray  # [G, K]: the place that it extended in the last step, as an index into all G * K places


@dataclass
class Goals:
    """For each sentence in the batch: the limits of its search, and its best finished hypothesis so far."""

    variant: np.ndarray  # [G]
    last_sentence: np.ndarray  # [G, 1]
    limits: np.ndarray  # [G, sentences]: the most subwords in each sentence of the window
    steps: np.ndarray  # [G]
    finished: np.ndarray  # [G]: how many hypotheses have finished
    best_score: np.ndarray  # [G]
    best_steps: np.ndarray  # [G]
    best_tokens: np.ndarray  # [G, T], the newest first


Fields = TypeVar("Fields")


def _each(change: Callable[..., np.ndarray], *records: Fields) -> Fields:
    """Apply `change` field by field to dataclasses of arrays, and return a new dataclass of the results."""
    return type(records[0])(*map(change, *(vars(record).values() for record in records)))


def _stacked(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Concatenate along the first dimension, after padding the last dimensions to the same size."""
    if old.ndim > 1:
        old, new = widened(old, new.shape[-1]), widened(new, old.shape[-1])
    return np.concatenate([old, new])


def _starts(values: np.ndarray) -> np.ndarray:
    """Return where each row of a matrix begins [G, 1]. Added to indices into the rows, it gives those for `take`."""
    return np.arange(0, values.size, values.shape[1])[:, None]


def length_limit(source: Ids, settings: BeamSettings, max_positions: int) -> int:
    """Return the most subwords that a translation of `source` may have."""
    return min(int(settings.max_length_ratio * len(source)) + settings.max_length_extra, max_positions - 1)


class Beams:
    """The beams of all sentences that are being searched.

    With `share`, sentences that join in the same step share the models' work on equal prefixes, as a grid's points do.
    With `keeps_all`, a result also lists the other finished hypotheses, as an n-best list.
    """

    def __init__(self, system: System, settings: BeamSettings, share: bool = False, keeps_all: bool = False) -> None:
        self.system, self.settings, self._share = system, settings, share
        self._keeps_all = keeps_all
        self.evaluated: Counter[str] = Counter()
        """How many rows the model in each role has run on."""
        self._eos, self._mixer = system.models.vocabulary.symbols.eos, Mixer(system, settings.precision, share)
        self.clear()

    def clear(self) -> None:
        """Drop all running searches."""
        self.prompts: list[Prompt] = []
        """The prompts that are being searched, one for each beam."""
        self._stepper = self._new_stepper()
        self._text = TextFusion(self.system, self.settings.precision) if self.system.models.text else None
        self._finished: dict[Prompt, list[Hypothesis]] = {}
        live, goals = self._begin([Prompt(((),))])
        self._live, self._goals = _each(lambda values: values[:0], live), _each(lambda values: values[:0], goals)

    def _new_stepper(self) -> Stepper:
        system, settings, kind = self.system, self.settings, step_kind(self.system)
        if self._share or kind == "plain":
            return PlainStepper(system, self._mixer, settings.precision, self._share, self.evaluated)
        return FixedStepper(system, self._mixer, settings.precision, settings.beam, kind == "graph", self.evaluated)

    @torch.inference_mode()
    def step(self, joining: Sequence[Prompt] = ()) -> list[tuple[Prompt, Hypothesis]]:
        """Extend every hypothesis by one subword, start the `joining` prompts, and return the searches that ended."""
        live, goals = self._live, self._goals
        if joining:
            self.prompts += joining
            new_live, new_goals = self._begin(joining)
            live, goals = _each(_stacked, live, new_live), _each(_stacked, goals, new_goals)
        limits = goals.limits.take(live.sentence + _starts(goals.limits))
        batch = Batch(
            joining,
            is_real=live.total != _NEVER,
            parent=live.parent,
            token=live.tokens[..., 0].astype(np.int64),
            length=live.length,
            is_last=live.sentence == goals.last_sentence,
            # A hypothesis must end at its length limit, and may not end while its sentence is empty.
            going_on=np.where(live.length >= limits, _NEVER, live.total),
            ending=np.where(live.length == 0, _NEVER, live.total),
            steps=goals.steps,
            variant=goals.variant,
        )
        total, rows, tokens = self._extensions(batch, live)
        parents = rows + _starts(live.total)
        text = live.text.take(parents)
        if self._text:
            total, parents, tokens, text = self._with_text(self._text, live, goals, total, parents, tokens)
        self._live, self._goals = self._advance(live, goals, total, parents, tokens, text), goals
        return self._remove(self._are_over(goals, self._live))

    def _extensions(self, batch: Batch, live: Live) -> list[np.ndarray]:
        """Return the totals, parents and subwords [G, 2K] of the extensions to keep, in the order of preference."""
        return self._stepper.extensions(batch)

    def _begin(self, prompts: Sequence[Prompt]) -> tuple[Live, Goals]:
        """Return new beams, each with one empty hypothesis in its first place."""
        count, positions = len(prompts), self.system.models.max_positions
        zeros, total = np.zeros((count, self.settings.beam), np.int64), np.full((count, self.settings.beam), _NEVER)
        total[:, 0] = 0
        limits = np.zeros((count, max(prompt.sentences for prompt in prompts)), np.int64)
        for own, prompt in zip(limits, prompts, strict=True):
            sources = prompt.source[-prompt.sentences :]
            own[: len(sources)] = [length_limit(source, self.settings, positions) for source in sources]
        goals = Goals(
            variant=np.array([prompt.variant for prompt in prompts], np.int64),
            last_sentence=np.array([[prompt.sentences - 1] for prompt in prompts]),
            limits=limits,
            steps=zeros[:, 0],
            finished=zeros[:, 0],
            best_score=np.full(count, _NEVER),
            best_steps=zeros[:, 0],
            best_tokens=np.zeros((count, 1), np.int32),
        )
        tokens, text = zeros[..., None].astype(np.int32), zeros.astype(np.float32)
        return Live(tokens, total, text, sentence=zeros, length=zeros, parent=zeros), goals

    def _with_text(
        self, fusion: TextFusion, live: Live, goals: Goals, total: np.ndarray, parents: np.ndarray, tokens: np.ndarray
    ) -> list[np.ndarray]:
        """Rescore the extensions with the LM of another vocabulary, and sort them again.

        Returns their totals, parents and subwords, and the LM's part of each total.
        """
        histories = _extended(live, goals, parents, tokens)
        beyond = np.arange(histories.shape[2]) > goals.steps[:, None, None]
        fusion.keep(self.prompts)
        text = fusion.rescored(self.prompts, np.where(beyond, -1, histories), np.isfinite(total))
        total = total + text - live.text.take(parents)
        order = (-total).argsort(axis=1, kind="stable") + _starts(total)
        return [values.take(order) for values in (total, parents, tokens, text)]

    def _advance(
        self, live: Live, goals: Goals, total: np.ndarray, parents: np.ndarray, tokens: np.ndarray, text: np.ndarray
    ) -> Live:
        """Of the best extensions [G, 2K], record those that finish in `goals`, and return the K best of the others."""
        beam, ended, sentence = self.settings.beam, tokens == self._eos, live.sentence.take(parents)
        final = ended & (sentence == goals.last_sentence)
        counted = (final & np.isfinite(total))[:, :beam]  # as in fairseq, an ending counts only within the beam
        if counted.any():
            places = counted.nonzero()
            histories = _extended(live, goals, parents[places], tokens[places])
            self._finish(goals, places[0], histories, total[places])

        kept = final.argsort(axis=1, kind="stable")[:, :beam] + _starts(total)  # at most K of the 2K are final
        total, parents, tokens, text = (values.take(kept) for values in (total, parents, tokens, text))
        ended, final = ended.take(kept), final.take(kept)
        histories, length = _extended(live, goals, parents, tokens), np.where(ended, 0, live.length.take(parents) + 1)
        goals.steps = goals.steps + 1
        return Live(
            histories, np.where(final, _NEVER, total), text, sentence.take(kept) + (ended & ~final), length, parents
        )

    def _finish(self, goals: Goals, owners: np.ndarray, histories: np.ndarray, total: np.ndarray) -> None:
        """Record the hypotheses [N] that finish in this step, each in its beam `owners`."""
        steps = goals.steps[owners] + 1
        scores = normalised(total, steps, self.settings)
        goals.finished = goals.finished + np.bincount(owners, minlength=len(goals.steps))
        order = (-total).argsort(kind="stable")
        best = order[np.unique(owners[order], return_index=True)[1]]  # of each beam
        better = best[scores[best] > goals.best_score[owners[best]]]
        goals.best_tokens = widened(goals.best_tokens, histories.shape[1])
        goals.best_tokens[owners[better], : histories.shape[1]] = histories[better]
        goals.best_steps[owners[better]], goals.best_score[owners[better]] = steps[better], scores[better]
        if self._keeps_all:
            columns = (values.tolist() for values in (owners, steps, histories, scores))
            for owner, count, tokens, score in zip(*columns, strict=True):
                self._finished.setdefault(self.prompts[owner], []).append(self._hypothesis(tokens[:count][::-1], score))

    def _are_over(self, goals: Goals, live: Live) -> np.ndarray:
        """Return which searches [G] are over: enough hypotheses have finished, or none is left to extend."""
        leader = normalised(live.total[:, 0], goals.steps, self.settings)
        enough = goals.finished >= self.settings.beam
        # Without this condition, poor hypotheses that end early can fill the finished list before the best one ends.
        if self.settings.stopping == "leader":
            enough &= goals.best_score >= leader
        return enough | (leader == _NEVER)

    def _remove(self, done: np.ndarray) -> list[tuple[Prompt, Hypothesis]]:
        """Take the searches that are `done` [G] out of the batch, and return their results."""
        if not any(flags := done.tolist()):
            return []
        goals, remaining = self._goals, np.flatnonzero(~done)
        columns = (values[done].tolist() for values in (goals.best_tokens, goals.best_steps, goals.best_score))
        found = [self._hypothesis(tokens[:steps][::-1], score) for tokens, steps, score in zip(*columns, strict=True)]
        ended = [prompt for prompt, flag in zip(self.prompts, flags, strict=True) if flag]
        self.prompts = [prompt for prompt, flag in zip(self.prompts, flags, strict=True) if not flag]
        self._live = _each(lambda values: values[remaining], self._live)
        self._goals = _each(lambda values: values[remaining], goals)
        if not self.prompts:
            self._stepper.rest()
        others = (tuple(sorted(self._finished.pop(prompt, []), key=lambda each: -each.score)) for prompt in ended)
        return [(p, replace(best, alternatives=rest)) for p, best, rest in zip(ended, found, others, strict=True)]

    def _hypothesis(self, tokens: list[int], score: float) -> Hypothesis:
        """Cut a finished hypothesis's subwords into sentences at the end symbols."""
        if score == -np.inf:
            raise UserError("the fusion rule gave every translation a score of minus infinity")
        ends = [place for place, token in enumerate(tokens) if token == self._eos]
        starts = [0, *(end + 1 for end in ends[:-1])]
        return Hypothesis(tuple(tuple(tokens[a:b]) for a, b in zip(starts, ends, strict=True)), score)


def _extended(live: Live, goals: Goals, parents: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Return the subwords [..., T], the newest first, of the places `parents` [...] followed by `tokens` [...]."""
    history = live.tokens.reshape(live.total.size, -1)[parents, : goals.steps.max()]
    return np.concatenate([tokens[..., None].astype(np.int32), history], axis=-1)


def normalised(total: np.ndarray, steps: np.ndarray, settings: BeamSettings) -> np.ndarray:
    return total / steps.astype(np.float32) ** settings.length_exponent
