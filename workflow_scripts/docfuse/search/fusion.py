"""Fusion rules: from the models' predictions to one score for each subword (section 3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import torch
from torch import Tensor, nn

from docfuse.errors import UserError
from docfuse.models.scorer import Prediction
from docfuse.search.settings import Point

INITIAL_DEVIATION = 0.01  # learned scales start from a normal distribution around zero (section 3.2.2)


@dataclass(frozen=True)
class Step:
    """What a fusion rule sees: the models' predictions of the next subword.

    Its tensors are [G, K, ...] in search (sentences, hypotheses) and [G, T, ...] in forced scoring (positions).
    """

    predictions: dict[str, Prediction]
    """The prediction of each role: `tm`, and `lm` and `ilm` where the system has them."""
    barred: Tensor
    """[V]: minus infinity for the reserved symbols, else zero."""
    variant: Tensor
    """[G]: which point of a grid each sentence uses. See `Prompt.variant`."""

    @property
    def tm(self) -> Prediction:
        return self.predictions["tm"]

    @property
    def lm(self) -> Prediction:
        return self._needed("lm")

    @property
    def ilm(self) -> Prediction:
        return self._needed("ilm")

    def _needed(self, role: str) -> Prediction:
        if role not in self.predictions:
            raise UserError(f"the fusion rule reads `{role}`, but the system has none; name one")
        return self.predictions[role]

    def normalise(self, scores: Tensor) -> Tensor:
        """Divide by Equation 1's denominator.

        The reserved symbols stay out of it, because the internal LM's negative scale would inflate them.
        """
        return (scores + self.barred).log_softmax(dim=-1)


class FusionRule(nn.Module):
    """Turns the models' predictions into one score for each subword. Subclass it for a rule of your own."""

    def forward(self, step: Step) -> Tensor:
        """Return the log-score [G, K or T, V] of each next subword."""
        raise NotImplementedError

    def applied(self, step: Step, tokens: Tensor) -> Tensor | None:
        """Return the three scales [G, T, 3] that the forced `tokens` [G, T] got, or None if the rule has none."""
        return None


def fuse(step: Step, scales: Sequence[Tensor | float], per_subword: bool = False) -> Tensor:
    """Equation 1:  p(e) is proportional to  p_TM(e)^l0 * p_LM(e)^l1 * p_ILM(e)^-l2."""
    total = step.barred
    for role, sign, scale in zip(("tm", "lm", "ilm"), (1, 1, -1), scales, strict=True):
        if prediction := step.predictions.get(role):
            # A scale that all subwords share cancels the model's own normaliser, which saves a softmax.
            values = prediction.log_probs if per_subword else prediction.logits
            if isinstance(scale, Tensor):
                total = torch.addcmul(total, scale.to(values), values, value=sign)
            else:  # as a tensor, the number would be copied to a GPU at every step
                total = torch.add(total, values, alpha=sign * scale)
    return total.log_softmax(dim=-1)


class Alone(FusionRule):
    """No fusion: one model's own log-probabilities."""

    def __init__(self, role: str = "tm") -> None:
        super().__init__()
        self.role = role

    def forward(self, step: Step) -> Tensor:
        return step.predictions[self.role].log_probs


class Static(FusionRule):
    """Equation 1 with fixed scales. Given several points of scales, each sentence uses the one its variant selects."""

    def __init__(self, *points: Point) -> None:
        super().__init__()
        self.points: Tensor
        self.register_buffer("points", torch.tensor(points, dtype=torch.float32))

    def forward(self, step: Step) -> Tensor:
        return fuse(step, self.points[step.variant].T[..., None, None].unbind())

    def applied(self, step: Step, tokens: Tensor) -> Tensor:
        return self.points[step.variant][:, None].expand(*tokens.shape, 3)


class OnTheFly(FusionRule):
    """Equation 2: each candidate subword gets the scales under which it is most probable."""

    def __init__(self, points: Sequence[Point]) -> None:
        super().__init__()
        self.points = list(points)

    def is_restricted(self, has_ilm: bool) -> bool:
        """True if every point has the paper's restriction (section 6.2): l0 = 1 and l1 = l2."""
        return all(l0 == 1 and (l1 == l2 or not has_ilm) for l0, l1, l2 in self.points)

    def forward(self, step: Step) -> Tensor:
        return reduce(torch.maximum, (fuse(step, point) for point in self.points))

    def applied(self, step: Step, tokens: Tensor) -> Tensor:
        """Return the best point for each token. Where points tie up to rounding, the first of them is shown."""
        scores = torch.cat([fuse(step, point).gather(2, tokens[..., None]) for point in self.points], dim=2)
        return scores.new_tensor(self.points)[(scores >= scores.amax(2, keepdim=True) - 1e-5).byte().argmax(dim=2)]


class Learned(FusionRule):
    """Equation 3: scales as parameters, either one set for each subword or one set for all.

    With `restricted`, the TM's scale is 1 and both LMs share one scale.
    """

    def __init__(self, vocabulary_size: int, restricted: bool, per_subword: bool) -> None:
        super().__init__()
        self.restricted, self.per_subword = restricted, per_subword
        shape = (1 if restricted else 3, vocabulary_size if per_subword else 1)
        self.scales = nn.Parameter(INITIAL_DEVIATION * torch.randn(shape))

    def forward(self, step: Step) -> Tensor:
        scales = (1.0, self.scales[0], self.scales[0]) if self.restricted else self.scales.unbind()
        return fuse(step, scales, self.per_subword)

    def applied(self, step: Step, tokens: Tensor) -> Tensor:
        own = self.scales.T[tokens * self.per_subword]
        return torch.cat([torch.ones_like(own), own, own], dim=2) if self.restricted else own


class Merging(FusionRule):
    """An approximation of Jean & Cho's merging module: the decoder states predict both LM scales."""

    def __init__(self, inputs: Sequence[int], width: int, sizes: Tensor | None = None) -> None:
        """`inputs` has each model's width. A state may have more columns, which only its output layer reads.

        The joined states are divided by `sizes`, so that a fitted module holds whichever engine runs the models.
        """
        super().__init__()
        self.sizes: Tensor
        self.register_buffer("sizes", torch.ones(sum(inputs)) if sizes is None else sizes, persistent=False)
        self._inputs, self.hidden = inputs, nn.Linear(sum(inputs), width)
        self.output = nn.Linear(width, 2)
        nn.init.zeros_(self.output.weight)  # it starts as the TM alone
        nn.init.zeros_(self.output.bias)

    def _lm_scales(self, step: Step) -> Tensor:
        pairs = zip(step.predictions.values(), self._inputs, strict=True)
        states = torch.cat([prediction.hidden[..., :width] for prediction, width in pairs], dim=-1)
        return self.output(self.hidden(states / self.sizes).relu())

    def forward(self, step: Step) -> Tensor:
        return fuse(step, (1.0, *self._lm_scales(step).split(1, dim=-1)))

    def applied(self, step: Step, tokens: Tensor) -> Tensor:
        return nn.functional.pad(self._lm_scales(step), (1, 0), value=1)
