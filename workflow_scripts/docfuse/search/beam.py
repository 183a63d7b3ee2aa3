"""Beam search with length normalisation, in which sentences can join and leave the batch at any step.

Each of the G sentences has a beam of K places, and a place holds one hypothesis or is empty. Shapes: see
`models.native.cache`.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from docfuse.errors import UserError
from docfuse.models.native.kernels.selection import Mixture, best_extensions
from docfuse.models.scorer import Ids, Prompt, pad
from docfuse.search.mixing import Mixer
from docfuse.search.settings import BeamSettings
from docfuse.search.states import States
from docfuse.search.system import System
from docfuse.search.text_fusion import TextFusion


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

    tokens: Tensor  # [G, K, T], the newest first
    total: Tensor  # [G, K]: the sum of their scores; minus infinity for an empty place
    text: Tensor  # [G, K]: the part of that sum that an LM of another vocabulary gave
    sentence: Tensor  # [G, K]: how many sentences of the window each has ended
    length: Tensor  # [G, K]: subwords in its current sentence
    parent: Tensor  # [G, K]: the place that it extended in the last step, as an index into all G * K places


@dataclass
class Goals:
    """For each sentence in the batch: the limits of its search, and its best finished hypothesis so far."""

    variant: Tensor  # [G]
    last_sentence: Tensor  # [G, 1]
    limits: Tensor  # [G, sentences]: the most subwords in each sentence of the window
    steps: Tensor  # [G]
    finished: Tensor  # [G]: how many hypotheses have finished
    best_score: Tensor  # [G]
    best_steps: Tensor  # [G]
    best_tokens: Tensor  # [G, T], the newest first


Fields = TypeVar("Fields")


def _each(change: Callable[..., Tensor], *records: Fields) -> Fields:
    """Apply `change` field by field to dataclasses of tensors, and return a new dataclass of the results."""
    return type(records[0])(*map(change, *(vars(record).values() for record in records)))


def _stacked(old: Tensor, new: Tensor) -> Tensor:
    """Concatenate along the first dimension, after padding the last dimensions to the same size."""
    if old.dim() > 1 and (more := new.size(-1) - old.size(-1)):
        old, new = functional.pad(old, (0, max(more, 0))), functional.pad(new, (0, max(-more, 0)))
    return torch.cat([old, new])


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
        scorers, precision = self.system.models.scorers, self.settings.precision
        self._states = States(scorers, precision, self._share, self.evaluated, self._mixer.unweighted)
        self._text = TextFusion(self.system, precision) if self.system.models.text else None
        self._finished: dict[Prompt, list[Hypothesis]] = {}
        live, goals = self._begin([Prompt(((),))])
        self._live, self._goals = _each(lambda values: values[:0], live), _each(lambda values: values[:0], goals)

    @torch.inference_mode()
    def step(self, joining: Sequence[Prompt] = ()) -> list[tuple[Prompt, Hypothesis]]:
        """Extend every hypothesis by one subword, start the `joining` prompts, and return the searches that ended."""
        live, goals = self._live, self._goals
        real = ~live.total.isneginf()
        parents, newest = live.parent[real], live.tokens[..., 0][real]
        if joining:
            self.prompts += joining
            new_live, new_goals = self._begin(joining)
            live, goals = _each(_stacked, live, new_live), _each(_stacked, goals, new_goals)
            real = ~live.total.isneginf()
        # The models do not run for an empty place: it points to the row of the place before it.
        places = real.flatten().cumsum(0).view_as(real) - 1
        predictions = self._states.step(parents, newest, joining, places)

        # A hypothesis may not end while its sentence is empty, and must end at its length limit.
        ending = live.total.masked_fill(live.length == 0, -torch.inf)
        going_on = live.total.masked_fill(live.length >= goals.limits.gather(1, live.sentence), -torch.inf)
        mixture = self._mixer(predictions, goals.variant)
        total, rows, tokens = self._extensions(mixture, going_on, ending, live, goals)
        text = live.text.gather(1, rows)
        if self._text:
            total, rows, tokens, text = self._with_text(self._text, live, goals, total, rows, tokens)
        self._live, self._goals = self._advance(live, goals, total, rows, tokens, text), goals
        return self._remove(self._are_over(goals, self._live))

    def _extensions(self, mixture: Mixture, going_on: Tensor, ending: Tensor, live: Live, goals: Goals) -> list[Tensor]:
        """Return the totals, parents and subwords [G, 2K] of the extensions to keep, in the order of preference."""
        return best_extensions(mixture, self.system.barred, going_on, ending, self._eos)

    def _begin(self, prompts: Sequence[Prompt]) -> tuple[Live, Goals]:
        """Return new beams, each with one empty hypothesis in its first place."""
        models, count = self.system.models, len(prompts)
        zeros = torch.zeros(count, self.settings.beam, dtype=torch.long, device=models.device)
        total = torch.full_like(zeros, -torch.inf, dtype=torch.float32)
        total[:, 0] = 0
        limits = [
            [length_limit(source, self.settings, models.max_positions) for source in p.source[-p.sentences :]]
            for p in prompts
        ]
        goals = Goals(
            variant=self.system.variants(prompts),
            last_sentence=zeros.new_tensor([[prompt.sentences - 1] for prompt in prompts]),
            limits=pad(limits, 0, models.device)[0],
            steps=zeros[:, 0],
            finished=zeros[:, 0],
            best_score=total.new_full((count,), -torch.inf),
            best_steps=zeros[:, 0],
            best_tokens=zeros[:, :1].int(),
        )
        live = Live(zeros[..., None].int(), total, text=zeros.float(), sentence=zeros, length=zeros, parent=zeros)
        return live, goals

    def _with_text(
        self, fusion: TextFusion, live: Live, goals: Goals, total: Tensor, rows: Tensor, tokens: Tensor
    ) -> list[Tensor]:
        """Rescore the extensions with the LM of another vocabulary, and sort them again.

        Returns their totals, parents and subwords, and the LM's part of each total.
        """
        histories = torch.cat([tokens[..., None].int(), live.tokens.take_along_dim(rows[..., None], 1)], dim=2)
        beyond = torch.arange(histories.size(2), device=rows.device) > goals.steps[:, None, None]
        fusion.keep(self.prompts)
        text = fusion.rescored(self.prompts, histories.masked_fill(beyond, -1), total.isfinite())
        total, order = (total + text - live.text.gather(1, rows)).sort(dim=1, descending=True, stable=True)
        return [total, *(values.gather(1, order) for values in (rows, tokens, text))]

    def _advance(self, live: Live, goals: Goals, total: Tensor, rows: Tensor, tokens: Tensor, text: Tensor) -> Live:
        """Of the best extensions [G, 2K], record those that finish in `goals`, and return the K best of the others."""
        beam, ended = self.settings.beam, tokens == self._eos
        parents = rows + beam * torch.arange(len(rows), device=rows.device)[:, None]
        history = live.tokens.flatten(0, 1)[:, : int(goals.steps.max())]

        def extended(chosen: Tensor) -> Tensor:
            return torch.cat([tokens.gather(1, chosen)[..., None].int(), history[parents.gather(1, chosen)]], dim=2)

        sentence = live.sentence.gather(1, rows)
        final = ended & (sentence == goals.last_sentence)
        goals.steps = goals.steps + 1

        counted = (final & total.isfinite())[:, :beam]  # as in fairseq, an ending counts only within the beam
        score, rank = total[:, :beam].masked_fill(~counted, -torch.inf).max(dim=1, keepdim=True)
        score = normalised(score[:, 0], goals, self.settings)
        better, finishing = score > goals.best_score, extended(rank)[:, 0]
        earlier = functional.pad(goals.best_tokens, (0, finishing.size(1) - goals.best_tokens.size(1)))
        goals.best_tokens = torch.where(better[:, None], finishing, earlier)
        goals.best_steps = torch.where(better, goals.steps, goals.best_steps)
        goals.best_score = torch.maximum(score, goals.best_score)
        goals.finished = goals.finished + counted.sum(dim=1)
        if self._keeps_all:
            self._keep(counted, extended(torch.arange(beam, device=rows.device).expand_as(counted)), total, goals)

        kept = final.byte().argsort(dim=1, stable=True)[:, :beam]  # at most K of the 2K are final
        length = (live.length.gather(1, rows) + 1).masked_fill(ended, 0)
        fields = total.masked_fill(final, -torch.inf), text, sentence + (ended & ~final), length, parents
        return Live(extended(kept), *(values.gather(1, kept) for values in fields))

    def _keep(self, counted: Tensor, histories: Tensor, total: Tensor, goals: Goals) -> None:
        """Add the hypotheses that have just finished to their prompts' n-best lists."""
        owners = counted.nonzero()[:, 0]
        scores = normalised(total[:, : counted.size(1)].T, goals, self.settings).T
        columns = (values.tolist() for values in (owners, goals.steps[owners], histories[counted], scores[counted]))
        for owner, steps, tokens, score in zip(*columns, strict=True):
            self._finished.setdefault(self.prompts[owner], []).append(self._hypothesis(tokens[:steps][::-1], score))

    def _are_over(self, goals: Goals, live: Live) -> Tensor:
        """Return which searches [G] are over: enough hypotheses have finished, or none is left to extend."""
        leader = normalised(live.total[:, 0], goals, self.settings)
        enough = goals.finished >= self.settings.beam
        # Without this condition, poor hypotheses that end early can fill the finished list before the best one ends.
        if self.settings.stopping == "leader":
            enough &= goals.best_score >= leader
        return enough | leader.isneginf()

    def _remove(self, done: Tensor) -> list[tuple[Prompt, Hypothesis]]:
        """Take the searches that are `done` [G] out of the batch, and return their results."""
        if not any(flags := done.tolist()):
            return []
        goals, remaining = self._goals, (~done).nonzero()[:, 0]
        columns = (values[done].tolist() for values in (goals.best_tokens, goals.best_steps, goals.best_score))
        found = [self._hypothesis(tokens[:steps][::-1], score) for tokens, steps, score in zip(*columns, strict=True)]
        ended = [prompt for prompt, flag in zip(self.prompts, flags, strict=True) if flag]
        self.prompts = [prompt for prompt, flag in zip(self.prompts, flags, strict=True) if not flag]
        self._live = _each(lambda values: values[remaining], self._live)
        self._goals = _each(lambda values: values[remaining], goals)
        others = (tuple(sorted(self._finished.pop(prompt, []), key=lambda each: -each.score)) for prompt in ended)
        return [(p, replace(best, alternatives=rest)) for p, best, rest in zip(ended, found, others, strict=True)]

    def _hypothesis(self, tokens: list[int], score: float) -> Hypothesis:
        """Cut a finished hypothesis's subwords into sentences at the end symbols."""
        if score == -torch.inf:
            raise UserError("the fusion rule gave every translation a score of minus infinity")
        ends = [place for place, token in enumerate(tokens) if token == self._eos]
        starts = [0, *(end + 1 for end in ends[:-1])]
        return Hypothesis(tuple(tuple(tokens[a:b]) for a, b in zip(starts, ends, strict=True)), score)


def normalised(total: Tensor, goals: Goals, settings: BeamSettings) -> Tensor:
    return total / goals.steps**settings.length_exponent
