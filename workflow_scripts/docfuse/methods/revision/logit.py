"""Fitting a conditional logit: the weights under which the right alternative of each choice is the most probable."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

_MOST_STEPS, _SMALL_STEP = 100, 1e-6


class Choice(NamedTuple):
    alternatives: Sequence[Mapping[str, float]]
    """The features of each."""
    right: int


def fit_logit(choices: Sequence[Choice], strength: float) -> dict[str, float]:
    """Newton's method, with a Gaussian prior of precision `strength` around 0."""
    names = sorted({name for choice in choices for features in choice.alternatives for name in features})
    width = max((len(choice.alternatives) for choice in choices), default=1)
    values, absent = np.zeros((len(choices), width, len(names))), np.full((len(choices), width), -np.inf)
    for row, choice in enumerate(choices):
        own = np.array([[features.get(name, 0.0) for name in names] for features in choice.alternatives])
        values[row, : len(own)], absent[row, : len(own)] = own - own[choice.right], 0

    def loss(weights: np.ndarray) -> float:
        misfit = np.logaddexp.reduce(values @ weights + absent, axis=1).sum()
        return float(misfit + strength / 2 * np.square(weights).sum())

    weights = np.zeros(len(names))
    for _ in range(_MOST_STEPS):
        scores = values @ weights + absent  # [choices, alternatives]
        probabilities = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))
        means = np.einsum("ca,caf->cf", probabilities, values)
        rows = values.reshape(-1, len(names))
        curvature = (rows * probabilities.reshape(-1, 1)).T @ rows - means.T @ means
        slope = means.sum(axis=0) + strength * weights
        step = np.linalg.solve(curvature + strength * np.eye(len(names)), slope)
        while loss(weights - step) > loss(weights) and np.linalg.norm(step) > _SMALL_STEP:
            step /= 2
        weights -= step
        if np.linalg.norm(step) <= _SMALL_STEP:
            break
    return dict(zip(names, weights.tolist(), strict=True))
