"""Beam search over a batch of sentences, with length normalisation. Shapes: see `models.cache`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor

from docfuse.errors import UserError
from docfuse.models.cache import select_rows
from docfuse.models.scorer import Ids, Prompt, pad
from docfuse.search.settings import BeamSettings
from docfuse.search.system import System

# Removing finished sentences copies every cache, so it waits until this share of the batch is idle.
_IDLE_SHARE = 0.125


@dataclass(frozen=True)
class Hypothesis:
    sentences: tuple[Ids, ...]
    score: float
    """Normalised by length."""


@dataclass
class _Live:
    """The unfinished hypotheses."""

    tokens: Tensor  # [G, K, T]
    total: Tensor  # [G, K]: the sum of their scores; minus infinity for an empty place
    sentence: Tensor  # [G, K]: how many sentences of the window each has ended
    length: Tensor  # [G, K]: subwords in its current sentence

    def select(self, rows: Tensor) -> "_Live":
        return _Live(*(select_rows(getattr(self, field.name), rows) for field in fields(self)))


@dataclass
class _Goals:
    """What each sentence of the batch is aiming at, and its best result so far."""

    index: Tensor  # [G]: its place among the prompts
    variant: Tensor  # [G]
    last_sentence: Tensor  # [G, 1]
    limits: Tensor  # [G, sentences]: the most subwords in each sentence of the window
    finished: Tensor  # [G]: how many hypotheses have finished
    best_score: Tensor  # [G]
    best_tokens: Tensor  # [G, T], padded with the end symbol
    done: Tensor  # [G]


def length_limit(source: Ids, settings: BeamSettings, max_positions: int) -> int:
    return min(int(settings.max_length_ratio * len(source)) + settings.max_length_extra, max_positions - 1)


@torch.inference_mode()
def beam_search(system: System, prompts: Sequence[Prompt], settings: BeamSettings) -> list[Hypothesis]:
    """The best translation for each prompt."""
    eos = system.models.vocabulary.symbols.eos
    states = {role: scorer.start(prompts) for role, scorer in system.models.scorers.items()}
    live, goals = _begin(system, prompts, settings)
    results: dict[int, Hypothesis] = {}
    newest = None
    while True:
        scores = system.fuse({role: state.step(newest) for role, state in states.items()}, goals.variant)
        total, rows, tokens = _best_extensions(scores + system.barred, live, goals, eos, settings.beam)
        live = live.select(rows)
        ended = tokens == eos
        final = ended & (live.sentence == goals.last_sentence)
        live = _Live(
            tokens=torch.cat([live.tokens, tokens[..., None]], dim=2),
            total=total,
            sentence=live.sentence + (ended & ~final),
            length=(live.length + 1).masked_fill(ended, 0),
        )
        _finish(goals, live, final, eos, settings)

        live.total = total.masked_fill(final, -torch.inf)
        kept = live.total.topk(min(settings.beam, total.size(1)), dim=1).indices
        live, rows = live.select(kept), rows.gather(1, kept)
        goals.done |= _may_stop(goals, live, settings)

        remaining = None
        if int(goals.done.sum()) >= _IDLE_SHARE * len(goals.done):
            results.update(_collect(goals, eos))
            if len(results) == len(prompts):
                return [results[index] for index in range(len(prompts))]
            remaining = (~goals.done).nonzero()[:, 0]
            live = _Live(*(getattr(live, field.name)[remaining] for field in fields(live)))
            goals = _Goals(*(getattr(goals, field.name)[remaining] for field in fields(goals)))
            rows = rows[remaining]
        for state in states.values():
            state.select(rows, remaining)
        newest = live.tokens[..., -1]


def _begin(system: System, prompts: Sequence[Prompt], settings: BeamSettings) -> tuple[_Live, _Goals]:
    device, count = system.models.device, len(prompts)
    zeros = torch.zeros(count, 1, dtype=torch.long, device=device)
    limits = [
        [length_limit(source, settings, system.models.max_positions) for source in p.source[-p.sentences :]]
        for p in prompts
    ]
    goals = _Goals(
        index=torch.arange(count, device=device),
        variant=system.variants(prompts),
        last_sentence=torch.tensor([[prompt.sentences - 1] for prompt in prompts], device=device),
        limits=pad(limits, 0, device)[0],
        finished=zeros[:, 0].clone(),
        best_score=torch.full((count,), -torch.inf, device=device),
        best_tokens=zeros[:, :0],
        done=zeros[:, 0].bool(),
    )
    return _Live(tokens=zeros[..., None][..., :0], total=zeros.float(), sentence=zeros, length=zeros), goals


def _best_extensions(scores: Tensor, live: _Live, goals: _Goals, eos: int, beam: int) -> tuple[Tensor, Tensor, Tensor]:
    """The sums, parent rows and subwords [G, 2K] of the best extensions: enough for K to go on."""
    # No sentence is empty, and one at its length limit can only end.
    ending = (live.total + scores[..., eos]).masked_fill(live.length == 0, -torch.inf)
    at_limit = live.length >= goals.limits.gather(1, live.sentence)
    scores += live.total.masked_fill(at_limit, -torch.inf)[..., None]
    scores[..., eos] = ending
    total, flat = scores.flatten(1).topk(min(2 * beam, scores[0].numel()), dim=1)
    if total.isnan().any():  # topk puts NaN first
        raise UserError("a score is NaN; check the fusion rule and the models' weights")
    return total, flat // scores.size(2), flat % scores.size(2)


def _normalised(live: _Live, settings: BeamSettings) -> Tensor:
    return live.total / live.tokens.size(2) ** settings.length_exponent


def _finish(goals: _Goals, extended: _Live, final: Tensor, eos: int, settings: BeamSettings) -> None:
    """As in fairseq, an ending counts only if it ranks within the beam."""
    rank = torch.arange(final.size(1), device=final.device)
    counted = final & (rank < settings.beam) & extended.total.isfinite() & ~goals.done[:, None]
    score, row = _normalised(extended, settings).masked_fill(~counted, -torch.inf).max(dim=1)
    better = score > goals.best_score
    earlier = torch.nn.functional.pad(goals.best_tokens, (0, 1), value=eos)
    goals.best_tokens = torch.where(better[:, None], select_rows(extended.tokens, row[:, None])[:, 0], earlier)
    goals.best_score = torch.maximum(score, goals.best_score)
    goals.finished += counted.sum(dim=1)


def _may_stop(goals: _Goals, live: _Live, settings: BeamSettings) -> Tensor:
    leader = _normalised(live, settings)[:, 0]
    enough = goals.finished >= settings.beam
    if settings.stopping == "leader":  # or early junk fills the finished list before the best has ended
        enough &= goals.best_score >= leader
    return enough | leader.isneginf()


def _collect(goals: _Goals, eos: int) -> dict[int, Hypothesis]:
    results = {}
    columns = (goals.index, goals.last_sentence[:, 0], goals.best_tokens, goals.best_score)
    for index, last, tokens, score in zip(*(column[goals.done].tolist() for column in columns), strict=True):
        if score == -torch.inf:
            raise UserError("the fusion rule gave every translation a score of minus infinity")
        ends = [place for place, token in enumerate(tokens) if token == eos][: last + 1]
        starts = [0, *(end + 1 for end in ends[:-1])]
        results[index] = Hypothesis(tuple(tuple(tokens[a:b]) for a, b in zip(starts, ends, strict=True)), score)
    return results
