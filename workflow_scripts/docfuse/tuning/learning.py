"""Gradient descent on a few parameters while the models stay frozen, and with it Equation 3."""

from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor, nn

from docfuse.corpus.documents import sample
from docfuse.models.scorer import Prediction
from docfuse.search.forced import Example, force, forcing_batches
from docfuse.search.system import System
from docfuse.training.recipes import Fitting

# The states of this many sentences are briefly held twice: 5 GB for three base models at 25 subwords a sentence.
_MOST_SENTENCES = 15_000
_MOST_SUBWORDS = 4096  # whose logits are held at once


def descend(parameters: Iterable[nn.Parameter], loss: Callable[[], Tensor], fitting: Fitting) -> Iterator[int]:
    """Minimise `loss`, which draws its own batch; yield the number of each finished update."""
    parameters = list(parameters)
    optimiser = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=fitting.weight_decay)  # fairseq's Adam
    for update in range(fitting.updates):
        optimiser.param_groups[0]["lr"] = fitting.rate(update)
        optimiser.zero_grad()
        loss().backward()
        if fitting.clip_norm:
            nn.utils.clip_grad_norm_(parameters, fitting.clip_norm)
        optimiser.step()
        yield update + 1


def fit_rule(system: System, examples: Iterable[Example], fitting: Fitting) -> list[float]:
    """Equation 3: fit `system.rule` in place by cross-entropy, and return each update's loss."""
    # The models never change, so they run once; an update then costs only their output layers.
    parts: dict[str, list[Tensor]] = {role: [] for role in system.models.scorers}
    subwords = []
    with torch.no_grad():
        for batch in forcing_batches(system.models, sample(examples, _MOST_SENTENCES, seed=1)):
            predictions, tokens, real = force(system.models, batch)
            real = real & system.barred[tokens].isfinite()  # leaves out a foreign vocabulary's unknown symbol
            subwords.append(tokens[real])
            for role, prediction in predictions.items():
                parts[role].append(prediction.hidden[real])
    hidden = {role: torch.cat(states) for role, states in parts.items()}  # [N, D]
    targets = torch.cat(subwords)  # [N]
    variant = targets.new_zeros(1)
    losses: list[float] = []

    def share_of_loss(rows: Tensor) -> Tensor:
        step = {role: Prediction(hidden[role][rows], predictions[role].output_layer) for role in hidden}
        value = -system.fuse(step, variant).gather(2, targets[rows][..., None]).mean() * (rows.size(1) / fitting.batch)
        losses[-1] += value.item()
        return value

    def loss() -> Tensor:
        """A large batch is taken in parts. The gradients of all but the last are accumulated here."""
        *first, last = torch.randint(len(targets), (1, fitting.batch), device=targets.device).split(_MOST_SUBWORDS, 1)
        losses.append(0.0)
        for rows in first:
            share_of_loss(rows).backward()
        return share_of_loss(last)

    for _ in descend(system.rule.parameters(), loss, fitting):
        pass
    return losses
