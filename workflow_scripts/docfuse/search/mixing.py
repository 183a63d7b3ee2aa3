"""Fast paths for the built-in fusion rules. Each gives the same scores as its rule in `fusion`.

A scale that all subwords share cancels the model's own normaliser, so the logits can be mixed first and need only one
softmax. If the scales are also the same for every hypothesis, the models' output layers become one matrix product.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

from docfuse.models.native.kernels.linear import Linear, Product, resolve_precision
from docfuse.models.native.kernels.memory import Room
from docfuse.models.native.kernels.selection import MOST_RUNGS, Mixture
from docfuse.search import fusion
from docfuse.search.states import Placed
from docfuse.search.system import System

_Term = Callable[[Mapping[str, Placed]], tuple[Tensor, Tensor]]
"""From the predictions to one term of a `Mixture`: logits [N, V], and each place's row [G, K] in them."""


class Mixer:
    """Turns one step's predictions into a `Mixture`, by the fastest path that the system's rule allows."""

    def __init__(self, system: System, precision: str, share: bool) -> None:
        self._system, self._roles = system, list(system.models.scorers)
        self._terms: list[_Term] = []  # stays empty for a rule that has no fast path
        self._outside: Tensor | None = system.barred
        self.is_ladder = False
        """See `Mixture.is_ladder`."""
        self.unweighted: dict[str, set[int]] = {}
        """For each role, the variants that give its model the scale 0."""
        # With `share`, each model has rows of its own, so their output layers cannot be joined. In int8, joined layers
        # would round differently from the separate ones of the grid search that chose the scales.
        joins = not share and resolve_precision(precision, system.models.device) != "int8"
        rule, points = system.rule, [[[1.0]]]  # [variants, P, terms]
        # The types must match exactly, since a user's subclass may score in another way.
        if type(rule) is fusion.Alone:
            self._terms, self._outside = [_Logits(rule.role)], None
        elif type(rule) is fusion.Static and len(rule.points) == 1 and joins:
            self._terms = [_Sum(self._signed(rule.points[0].tolist()))]
        elif type(rule) is fusion.Static:
            points = self._use_static(rule)
        elif type(rule) is fusion.OnTheFly:
            points = self._use_on_the_fly(rule, share)
        self._is_unscaled = points == [[[1.0]]]
        self._points = torch.tensor(points, dtype=torch.float32, device=system.models.device)

    def _use_static(self, rule: fusion.Static) -> list[list[list[float]]]:
        """Equation 1: take one term for each model, and return one point for each variant."""
        self._terms, variants = [_Logits(role) for role in self._roles], list(map(self._signed, rule.points.tolist()))
        for role in self._roles:
            self.unweighted[role] = {variant for variant, scales in enumerate(variants) if not scales[role]}
        return [[list(scales.values())] for scales in variants]

    def _use_on_the_fly(self, rule: fusion.OnTheFly, share: bool) -> list[list[list[float]]]:
        """Equation 2: choose the terms, and return the points to maximise over."""
        if share or not rule.is_restricted("ilm" in self._roles):
            self._terms = [_Logits(role) for role in self._roles]
            return [[list(self._signed(point).values()) for point in rule.points]]
        # Under the restriction two terms suffice: the TM, and the document LM minus the internal LM.
        difference = {role: sign for role, sign in self._signed([0, 1, 1]).items() if sign}
        lm_scales = [scale for _, scale, _ in rule.points]
        self._terms, self.is_ladder = [_Logits("tm"), _Sum(difference)], _is_ladder(lm_scales)
        return [[[1.0, scale] for scale in lm_scales]]

    def _signed(self, point: Sequence[float]) -> dict[str, float]:
        """Return the factor of each model that the system has. The internal LM's is negative."""
        scales = {"tm": point[0], "lm": point[1], "ilm": -point[2]}
        return {role: scales[role] for role in self._roles}

    def __call__(self, predictions: Mapping[str, Placed], variant: Tensor) -> Mixture:
        if not self._terms:
            shape = (*next(iter(predictions.values())).rows.shape, len(self._system.barred))
            scores = self._system.fuse(dict(predictions), variant).expand(shape).flatten(0, 1)
            return Mixture([(scores, torch.arange(len(scores), device=scores.device).view(shape[:2]))])
        points = self._points[variant] if len(self._points) > 1 else self._points.expand(len(variant), -1, -1)
        terms = [term(predictions) for term in self._terms]
        return Mixture(terms, points, self._outside, self.is_ladder, self._is_unscaled)


def _is_ladder(scales: list[float]) -> bool:
    """True if the scales are 0, s, 2s and so on, and few enough for the kernel's faster path."""
    return 1 < len(scales) <= MOST_RUNGS and all(math.isclose(s, k * scales[1]) for k, s in enumerate(scales))


class _Logits:
    """A term that is one model's logits."""

    def __init__(self, role: str) -> None:
        self._role, self._room = role, Room()

    def __call__(self, predictions: Mapping[str, Placed]) -> tuple[Tensor, Tensor]:
        placed = predictions[self._role]
        hidden, linear = placed.of_rows.hidden, placed.of_rows.linear
        return linear.product(hidden, room=self._room) if linear else placed.of_rows.logits, placed.rows


class _Sum:
    """A term that is the sum of several models' scaled logits. The models must have the same rows."""

    def __init__(self, scales: dict[str, float]) -> None:
        self._scales, self._room = scales, Room()
        self._product: Product | None = None
        self._inputs: list[dict[str, float]] = []

    def __call__(self, predictions: Mapping[str, Placed]) -> tuple[Tensor, Tensor]:
        models = {role: predictions[role].of_rows for role in self._scales}
        rows = predictions[next(iter(models))].rows
        linears = {role: model.linear for role, model in models.items() if model.linear}
        if len(linears) < len(models):
            return _weighted({role: model.logits for role, model in models.items()}, self._scales), rows
        self._product = self._product or self._join(linears)
        hidden = {role: model.hidden for role, model in models.items()}
        joined = torch.cat([_weighted(hidden, scales) for scales in self._inputs], dim=1)
        return self._product(joined, room=self._room), rows

    def _join(self, linears: dict[str, Linear]) -> Product:
        """Put the models' output layers side by side, as one product over their concatenated states.

        Models that share an output layer, as an LM with and without context do, add their states instead.
        """
        weights, self._inputs = [], []
        for linear in dict.fromkeys(linears.values()):
            scales = {role: self._scales[role] for role in linears if linears[role] is linear}
            # The scale is split evenly between the weights and the states, which loses least to rounding.
            root = math.sqrt(max(map(abs, scales.values()))) or 1
            weights.append(root * linear.weight)
            self._inputs.append({role: scale / root for role, scale in scales.items()})
        bias = _weighted({role: linear.bias for role, linear in linears.items()}, self._scales)
        return Linear(torch.cat(weights, dim=1), bias, linear.precision).product


def _weighted(values: Mapping[str, Tensor], scales: Mapping[str, float]) -> Tensor:
    (role, scale), *others = scales.items()
    total = scale * values[role]
    for role, scale in others:
        total.add_(values[role], alpha=scale)
    return total
