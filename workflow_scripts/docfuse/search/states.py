"""The scorers' states during a search, and their predictions for each place of the beams."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import torch
from torch import Tensor

from docfuse.models.scorer import Prediction, Prompt, Scorer

_NO_PROMPT = Prompt(((),))


class Placed(Prediction):
    """A prediction for rows [N, ...], indexed by the beams' places [G, K, ...]. Several places may share a row."""

    def __init__(self, of_rows: Prediction, rows: Tensor) -> None:
        self.of_rows, self.rows = of_rows, rows
        self.output_layer, self.linear = of_rows.output_layer_of(rows), None

    @cached_property
    def hidden(self) -> Tensor:  # type: ignore[override]
        return self.of_rows.hidden[self.rows]

    @cached_property
    def logits(self) -> Tensor:
        return self.of_rows.logits[self.rows]


class States:
    """The decoding state of each scorer, and which of its rows each place of the beams has.

    With `share`, hypotheses that a scorer cannot tell apart share one row of that scorer, even across beams.

    `unweighted` lists, for each role, the variants that give its model the scale 0. All their hypotheses share one idle
    row, which reads no prompt and always the same token.
    """

    def __init__(
        self,
        scorers: dict[str, Scorer],
        precision: str,
        share: bool,
        evaluated: Counter[str],
        unweighted: Mapping[str, Collection[int]],
    ) -> None:
        self._scorers, self._share, self._evaluated, self._unweighted = scorers, share, evaluated, unweighted
        self._states = {role: scorer.start(precision) for role, scorer in scorers.items()}
        self._rows: dict[str, Tensor] = {}
        self._is_idle: dict[str, Tensor] = {}

    def step(self, parents: Tensor, tokens: Tensor, prompts: Sequence[Prompt], places: Tensor) -> dict[str, Placed]:
        """Extend the last step's places `parents` (indices into all G * K) by `tokens`, and begin `prompts`.

        The extensions and then the prompts are numbered in turn. `places` [G, K] gives each new place's number.
        """
        predictions = {}
        for role, state in self._states.items():
            rows = self._rows[role].flatten()[parents] if role in self._rows else parents
            if self._share:
                prediction, distinct = self._step_distinct(role, rows, tokens, prompts)
                self._rows[role] = distinct[places]
            else:
                prediction, self._rows[role] = state.step(rows, tokens, prompts), places
            self._evaluated[role] += len(prediction.hidden)
            predictions[role] = Placed(prediction, self._rows[role])
        return predictions

    def _step_distinct(
        self, role: str, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]
    ) -> tuple[Prediction, Tensor]:
        """Run one scorer on the distinct extensions and prompts only, and return each one's row with the prediction."""
        is_idle, view = self._is_idle.get(role, rows.bool()), self._scorers[role].view
        # A row and its token are packed into one integer, so that `unique` finds the distinct pairs.
        pairs, extended = (rows << 32 | tokens.masked_fill(is_idle[rows], 0)).unique(return_inverse=True)
        parents, unweighted, views = pairs >> 32, self._unweighted.get(role, ()), dict[Prompt | None, int]()
        begun = [
            views.setdefault(None if prompt.variant in unweighted else view(prompt), len(pairs) + len(views))
            for prompt in prompts
        ]
        self._is_idle[role] = torch.cat([is_idle[parents], is_idle.new_tensor([each is None for each in views])])
        prediction = self._states[role].step(parents, pairs & (2**32 - 1), [each or _NO_PROMPT for each in views])
        return prediction, torch.cat([extended, extended.new_tensor(begun)])
