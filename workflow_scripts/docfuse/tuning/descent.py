"""Gradient descent on a few parameters while the models stay frozen."""

from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor, nn

from docfuse.training.recipes import Fitting


def descend(parameters: Iterable[nn.Parameter], loss: Callable[[], Tensor], fitting: Fitting) -> Iterator[int]:
    """Minimise `loss`, which draws its own batch; yield the number of each finished update."""
    optimiser = torch.optim.Adam(parameters, lr=fitting.learning_rate, betas=(0.9, 0.98))
    for update in range(fitting.updates):
        optimiser.param_groups[0]["lr"] = fitting.learning_rate * (1 - update / fitting.updates)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        yield update + 1
