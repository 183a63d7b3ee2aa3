"""The models' part of a search step: from the hypotheses to their best extensions. Shapes: see `models.native.cache`.

The beams are NumPy arrays on the host. A stepper does everything that runs on the models' device.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from docfuse.models.native.kernels.selection import Mixture, best_extensions
from docfuse.models.native.transfer import upload
from docfuse.models.scorer import Prompt
from docfuse.search.mixing import Mixer
from docfuse.search.states import States
from docfuse.search.system import System


@dataclass(frozen=True)
class Batch:
    """The hypotheses to extend. The beams of the `joining` prompts come last, each with one empty hypothesis."""

    joining: Sequence[Prompt]
    is_real: np.ndarray  # [G, K]: false for an empty place
    parent: np.ndarray  # [G, K]: the place that a hypothesis extends, as an index into the last step's G * K places
    token: np.ndarray  # [G, K]: the subword that it extends it by
    length: np.ndarray  # [G, K]: subwords in its current sentence
    is_last: np.ndarray  # [G, K]: true if that is the last sentence of its window
    going_on: np.ndarray  # [G, K]: its total, or minus infinity if it must end
    ending: np.ndarray  # [G, K]: its total, or minus infinity if it may not end
    steps: np.ndarray  # [G]
    variant: np.ndarray  # [G]

    @property
    def running(self) -> int:
        """How many of the beams were there in the last step."""
        return len(self.steps) - len(self.joining)


def widened(values: np.ndarray, width: int) -> np.ndarray:
    """Pad the last dimension with zeros to at least this size."""
    if values.shape[-1] >= width:
        return values
    wider = np.zeros((*values.shape[:-1], width), values.dtype)
    wider[..., : values.shape[-1]] = values
    return wider


class Stepper(Protocol):
    def extensions(self, batch: Batch) -> list[np.ndarray]:
        """Return the totals, parents and subwords [G, 2K] of each beam's best extensions, the best first."""

    def rest(self) -> None:
        """Note that all searches have ended."""


class PlainStepper:
    """Runs the models on exactly the hypotheses that there are. It works with any scorer."""

    def __init__(self, system: System, mixer: Mixer, precision: str, share: bool, evaluated: Counter[str]) -> None:
        self._system, self._mixer, self._device = system, mixer, system.models.device
        self._states = States(system.models.scorers, precision, share, evaluated, mixer.unweighted)

    def mixture(self, batch: Batch) -> Mixture:
        """Run the models."""
        extended = np.flatnonzero(batch.is_real[: batch.running])
        parents, tokens = (upload(each.take(extended), self._device) for each in (batch.parent, batch.token))
        # The models do not run for an empty place: it points to the row of the place before it.
        places = upload(batch.is_real.cumsum().reshape(batch.is_real.shape) - 1, self._device)
        predictions = self._states.step(parents, tokens, batch.joining, places)
        return self._mixer(predictions, upload(batch.variant, self._device))

    def extensions(self, batch: Batch) -> list[np.ndarray]:
        system, (going_on, ending) = (
            self._system,
            (upload(each, self._device) for each in (batch.going_on, batch.ending)),
        )
        best = best_extensions(
            self.mixture(batch), system.barred, going_on, ending, system.models.vocabulary.symbols.eos
        )
        return [values.cpu().numpy() for values in best]

    def rest(self) -> None:
        """The caches' slots are reused as they are."""
