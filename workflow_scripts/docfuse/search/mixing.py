"""Short cuts from the built-in fusion rules to a step's scores. Each gives what its rule in `fusion` gives.

Scales that all subwords share cancel the models' own normalisers, so logits can be mixed before one softmax; and
where they are the same for every hypothesis, several output layers are one product.
"""

import math
from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from docfuse.models.native.kernels.linear import Linear, Product, resolve_precision
from docfuse.models.native.kernels.memory import Room
from docfuse.models.native.kernels.selection import MOST_RUNGS, Mixture
from docfuse.search import fusion
from docfuse.search.states import Placed
from docfuse.search.system import System

_Term = Callable[[Mapping[str, Placed]], tuple[Tensor, Tensor]]


class Mixer:
    def __init__(self, system: System, precision: str, share: bool) -> None:
        self._system, self._roles = system, list(system.models.scorers)
        rule, roles = system.rule, self._roles
        self._terms: list[_Term] = []
        self._outside: Tensor | None = system.barred
        self._is_ladder = False
        self.unweighted: dict[str, set[int]] = {}
        """By role, the variants whose scores do not depend on that model."""
        points: list[list[list[float]]] = [[[1.0]]]  # [variants, P, terms]
        # Joined layers would round otherwise in int8 than those of the grid search that chose the scales.
        joins = not share and resolve_precision(precision, system.models.device) != "int8"
        if type(rule) is fusion.Alone:
            self._terms, self._outside = [_Logits(rule.role)], None
        elif type(rule) is fusion.Static and len(rule.points) == 1 and joins:
            self._terms = [_Sum(self._signed(rule.points[0].tolist()))]
        elif type(rule) is fusion.Static:
            self._terms = [_Logits(role) for role in roles]
            points = [[list(self._signed(point).values())] for point in rule.points.tolist()]
            for term, role in enumerate(roles):
                self.unweighted[role] = {variant for variant, (point,) in enumerate(points) if not point[term]}
        elif type(rule) is fusion.OnTheFly and rule.is_restricted("ilm" in roles) and not share:
            ratio = {role: scale for role, scale in self._signed([0, 1, 1]).items() if scale}
            self._terms, points = [_Logits("tm"), _Sum(ratio)], [[[1.0, scale] for _, scale, _ in rule.points]]
            self._is_ladder = _is_ladder([scale for _, scale, _ in rule.points])
        elif type(rule) is fusion.OnTheFly:
            self._terms = [_Logits(role) for role in roles]
            points = [[list(self._signed(list(point)).values()) for point in rule.points]]
        self._points = torch.tensor(points, dtype=torch.float32, device=system.models.device)

    def _signed(self, point: list[float]) -> dict[str, float]:
        scales = {"tm": point[0], "lm": point[1], "ilm": -point[2]}
        return {role: scales[role] for role in self._roles}

    def __call__(self, predictions: Mapping[str, Placed], variant: Tensor) -> Mixture:
        if not self._terms:
            shape = (*next(iter(predictions.values())).rows.shape, len(self._system.barred))
            scores = self._system.fuse(dict(predictions), variant).expand(shape).flatten(0, 1)
            return Mixture([(scores, torch.arange(len(scores), device=scores.device).view(shape[:2]))])
        points = self._points[variant] if len(self._points) > 1 else self._points.expand(len(variant), -1, -1)
        return Mixture([term(predictions) for term in self._terms], points, self._outside, self._is_ladder)


def _is_ladder(scales: list[float]) -> bool:
    return 1 < len(scales) <= MOST_RUNGS and all(math.isclose(s, k * scales[1]) for k, s in enumerate(scales))


class _Logits:
    """One model's."""

    def __init__(self, role: str) -> None:
        self._role, self._room = role, Room()

    def __call__(self, predictions: Mapping[str, Placed]) -> tuple[Tensor, Tensor]:
        placed = predictions[self._role]
        hidden, linear = placed.of_rows.hidden, placed.of_rows.linear
        return linear.product(hidden, room=self._room).float() if linear else placed.of_rows.logits, placed.rows


class _Sum:
    """Several models' logits, scaled and added. They must have the same rows."""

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
        return self._product(joined, room=self._room).float(), rows

    def _join(self, linears: dict[str, Linear]) -> Product:
        """Output layers side by side. Models that share one, as an LM with and without context do, add their states."""
        weights, self._inputs = [], []
        for linear in dict.fromkeys(linears.values()):
            scales = {role: self._scales[role] for role in linears if linears[role] is linear}
            root = math.sqrt(max(map(abs, scales.values()))) or 1  # half in each factor, which int8 rounds least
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
