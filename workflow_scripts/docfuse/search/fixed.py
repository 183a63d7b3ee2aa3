"""The search step of a GPU: fixed shapes, one copy to the device, one CUDA graph, and one wait for its result.

See `models.native.padded` for the seats and their slots, and `models.native.graphs` for what a graph allows.
"""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import torch

from docfuse.errors import UserError
from docfuse.models.native import graphs
from docfuse.models.native.kernels.ranking import Ranking
from docfuse.models.native.padded import ALIGNMENT, Opening, PaddedDecoding, Rows, Sizes
from docfuse.models.native.scorers import LanguageScorer
from docfuse.models.native.transfer import Parcel, upload
from docfuse.search import fusion
from docfuse.search.mixing import Mixer
from docfuse.search.states import Placed
from docfuse.search.stepping import Batch, widened
from docfuse.search.system import System

Array = TypeVar("Array")

# A user's rule may read tensors or keep a state, so it is never captured.
_CAPTURED = (fusion.Alone, fusion.Static, fusion.OnTheFly, fusion.Learned, fusion.Merging)
_FEW_ROWS, _FEW_SLOTS = 256, 128  # up to these sizes, padding costs a GPU less than capturing another graph
_PATIENCE = 8  # steps for which the shapes may be twice as large as needed
_DETOUR = 256  # steps without the on-the-fly short cut, after one in which it was not exact


def step_kind(system: System) -> str:
    """Return `graph`, `fixed` (the same shapes, without a graph) or `plain`. DOCFUSE_STEP overrides the default."""
    kind = os.environ.get("DOCFUSE_STEP") or ("graph" if system.models.device.type == "cuda" else "plain")
    if kind not in ("graph", "fixed", "plain"):
        raise UserError(f"DOCFUSE_STEP is '{kind}'; set it to graph, fixed or plain")
    scorers = system.models.scorers.values()
    if not all(isinstance(each, LanguageScorer) and not each.network.sentence_positions for each in scorers):
        return "plain"
    return "fixed" if kind == "graph" and type(system.rule) not in _CAPTURED else kind


class Ledger:
    """Which of its seat's S slots each hypothesis attends to. A slot that none attends to is used again."""

    def __init__(self, beam: int) -> None:
        self.seats = np.zeros(0, np.int64)  # [G]
        self.visible = np.zeros((0, beam, 0), bool)  # [G, K, S]
        self.written = np.zeros((0, 0), np.int64)  # [G, S]
        self._used = np.zeros((0, 0), bool)  # [G, S]

    def follow(self, batch: Batch) -> int:
        """Give each hypothesis its parent's slots, drop the searches that ended, and return the least S."""
        (count, beam, size), parents = self.visible.shape, batch.parent[: batch.running]
        self.seats, self.written = self.seats[parents[:, 0] // beam], self.written[parents[:, 0] // beam]
        self.visible = self.visible.reshape(count * beam, size)[parents]
        self.visible[~batch.is_real[: batch.running]] = False
        self._used = self.visible.any(axis=1)
        last = np.flatnonzero(self._used.any(axis=0)).max(initial=-1)
        return int(max(last + 1, self._used.sum(axis=1).max(initial=0) + beam))

    def resize(self, size: int) -> None:
        """Move the sentences to the first seats, which have `size` slots from now on."""
        self.seats = np.arange(len(self.seats))
        self.visible, self.written, self._used = (
            widened(each[..., :size], size) for each in (self.visible, self.written, self._used)
        )

    def seat(self, count: int, seats: int) -> np.ndarray:
        """Add `count` sentences, and return their seats."""
        free = np.setdiff1d(np.arange(seats), self.seats, assume_unique=True)[:count]
        self.seats = np.concatenate([self.seats, free])
        self.visible, self.written, self._used = (
            np.concatenate([each, np.zeros((count, *each.shape[1:]), each.dtype)])
            for each in (self.visible, self.written, self._used)
        )
        return free

    def take(self, batch: Batch) -> Rows:
        """Give each place a free slot for its newest subword."""
        count, beam = batch.is_real.shape
        slots, beams = self._used.argsort(axis=1, kind="stable")[:, :beam], np.arange(count)[:, None]
        self.visible[beams, np.arange(beam), slots] = True
        self.written[beams, slots] = steps = batch.steps[:, None].repeat(beam, axis=1)
        return Rows(self.seats, batch.token, steps, batch.length, batch.is_last, slots, self.visible, self.written)


class FixedStepper:
    """Runs our transformers on every place of every seat, so that one step has the shapes of the next."""

    def __init__(
        self, system: System, mixer: Mixer, precision: str, beam: int, replays: bool, evaluated: Counter[str]
    ) -> None:
        self._system, self._mixer, self._beam, self._evaluated = system, mixer, beam, evaluated
        self._device, vocabulary = system.models.device, system.models.vocabulary
        self._models = {
            role: PaddedDecoding(scorer, precision)
            for role, scorer in system.models.scorers.items()
            if isinstance(scorer, LanguageScorer)
        }
        self._reserved = torch.tensor([*vocabulary.reserved, vocabulary.symbols.eos], device=self._device)
        self._replayer = graphs.Replayer(graphs.recorder_for(self._device) if replays else None)
        self._ledger = Ledger(beam)
        self._sizes = [0] * (2 + 2 * len(self._models))  # the seats, S, and each model's P and F
        self._wasteful = self._detour = 0  # steps

    def extensions(self, batch: Batch) -> list[np.ndarray]:
        ledger, openings = self._ledger, [list(map(each.opening, batch.joining)) for each in self._models.values()]
        self._fit(len(batch.steps), ledger.follow(batch), openings)
        if batch.joining:
            seats = ledger.seat(len(batch.joining), self._sizes[0])
            on_device = upload(seats, self._device)
            for model, own in zip(self._models.values(), openings, strict=True):
                model.begin(own, seats, on_device)
        rows = ledger.take(batch)
        for role, model in self._models.items():
            model.write(_part(self._inputs.host, role), rows)
            self._evaluated[role] += self._places.numel()
        for name in ("going_on", "ending", "variant"):
            self._inputs.host[name][rows.seats] = getattr(batch, name)
        self._inputs.send()
        return self._run(rows.seats)

    def _run(self, seats: np.ndarray) -> list[np.ndarray]:
        short_cut = self._mixer.is_ladder and not self._detour
        self._replayer.run(partial(self._work, short_cut))
        found = self._ranking.result(seats, short_cut)
        if found is None or self._detour == 1:  # the next work differs from the one that was recorded
            self._replayer.forget()
        self._detour = max(0, self._detour - 1) if found else _DETOUR
        return found or self._run(seats)

    def _work(self, short_cut: bool) -> None:
        """Everything that the device does for the running sentences."""
        inputs = self._inputs.device
        predictions = {
            role: Placed(model.predict(_part(inputs, role)), self._places) for role, model in self._models.items()
        }
        self._ranking.start(
            self._mixer(predictions, inputs["variant"]), inputs["going_on"], inputs["ending"], short_cut
        )

    def rest(self) -> None:
        """Give back the memory of a large batch."""
        if self._sizes[0] > self._few_seats:
            self._ledger = Ledger(self._beam)
            self._resize([1, ALIGNMENT, *[0, ALIGNMENT] * len(self._models)])
            self._sizes = [0] * len(self._sizes)

    @property
    def _few_seats(self) -> int:
        return max(1, _FEW_ROWS // self._beam)

    def _fit(self, seats: int, slots: int, openings: Sequence[Sequence[Opening]]) -> None:
        """Change the shapes if this step does not fit them, or if they have long been much too large."""
        pairs = zip(self._models.values(), openings, strict=True)
        needs = [size for model, own in pairs for size in model.needs(self._ledger.seats, own)]
        # A translation is about as long as its source, and its beam's hypotheses share all but their last subwords.
        expected = max(needs[1::2]) + 4 * self._beam
        is_small = max(seats, self._sizes[0]) <= self._few_seats
        rounded = map(_coarse_slots if is_small else _slots, (max(slots, expected), *needs))
        needed, wanted = [seats, slots, *needs], [_seats(seats), *rounded]
        few = [self._few_seats, *[_FEW_SLOTS * (4 if is_small else 1)] * (len(needed) - 1)]
        spare = [size > least and size >= 2 * want for size, want, least in zip(self._sizes, wanted, few, strict=True)]
        self._wasteful = self._wasteful + 1 if any(spare) else 0
        if self._wasteful > _PATIENCE or any(need > size for need, size in zip(needed, self._sizes, strict=True)):
            sizes = zip(self._sizes, wanted, spare, strict=True)
            self._resize([want if is_spare else max(want, size) for size, want, is_spare in sizes])

    def _resize(self, sizes: list[int]) -> None:
        self._replayer.forget()
        self._sizes, self._wasteful, (seats, slots, *own), beam = sizes, 0, sizes, self._beam
        kept, device = self._ledger.seats, self._device
        on_device = upload(kept, device)
        layout: dict[str, tuple[torch.dtype, tuple[int, ...]]]
        layout = {"going_on": (torch.float32, (seats, beam)), "ending": (torch.float32, (seats, beam))}
        layout |= {"variant": (torch.long, (seats,))}
        for (role, model), prefix, source in zip(self._models.items(), own[::2], own[1::2], strict=True):
            model.resize(Sizes(seats, beam, prefix, slots, source), kept, on_device)
            layout |= {f"{role}.{name}": kind for name, kind in model.layout().items()}
        self._ledger.resize(slots)
        self._inputs, self._places = Parcel(layout, device), torch.arange(seats * beam, device=device).view(seats, beam)
        for role, model in self._models.items():
            model.vacate(_part(self._inputs.host, role))
        eos = self._system.models.vocabulary.symbols.eos
        self._ranking = Ranking(self._system.barred, self._reserved, eos, seats, beam)


def _part(arrays: dict[str, Array], role: str) -> dict[str, Array]:
    return {name.removeprefix(f"{role}."): values for name, values in arrays.items() if name.startswith(f"{role}.")}


def _seats(count: int) -> int:
    """Round up to a power of two, and beyond 16 by at most an eighth or 8."""
    return 1 << (count - 1).bit_length() if count <= 16 else count + -count % max(8, 1 << count.bit_length() - 4)


def _slots(count: int) -> int:
    """Round up to 0, 16, 32, 48, 64, 96, 128, 192 and so on."""
    return count + -count % max(ALIGNMENT, 1 << max(0, count.bit_length() - 2))


def _coarse_slots(count: int) -> int:
    """Round up to 0, 128, 256 and so on: for a small batch, whose steps take far less time than a capture."""
    return count and max(_FEW_SLOTS, 1 << (count - 1).bit_length())
