"""Turns the models' logits into each beam's best extensions. Shapes: see `models.native.cache`."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from docfuse.errors import UserError
from docfuse.models.native.kernels.compiler import Kernels, kernels_for
from docfuse.models.native.kernels.linear import is_plain

MOST_RUNGS = 11  # the most points of a ladder (see `Mixture.is_ladder`), as in selection.c


@dataclass(frozen=True)
class Mixture:
    """One step's scores in a form that the C kernel can evaluate without storing them.

    A subword's score is log_softmax(sum of scale * term), maximised over P points of scales. With one point this is
    Equation 1, and with several it is Equation 2.
    """

    terms: Sequence[tuple[Tensor, Tensor]]
    """Up to three terms. Each is logits [N, V], with the row [G, K] of them that belongs to each hypothesis."""
    scales: Tensor | None = None
    """The scales [G, P, terms], or None if the only term already holds the final scores."""
    outside: Tensor | None = None
    """[V]: minus infinity for the subwords that stay out of the softmax's denominator, else zero."""
    is_ladder: bool = False
    """True if the points are (1, 0), (1, s), (1, 2s) and so on, for which the kernel has a faster path."""
    is_unscaled: bool = False
    """True if there is one term, and its scale is always 1."""

    def scores(self) -> Tensor:
        """Compute the scores [G, K, V] in torch."""
        terms = [logits[rows] for logits, rows in self.terms]
        if self.scales is None:
            return terms[0]
        best = None
        for point in self.scales.unbind(1):
            total = terms[0].new_zeros(()) if self.outside is None else self.outside
            for scale, term in zip(point.unbind(1), terms, strict=True):
                total = torch.addcmul(total, scale[:, None, None], term)
            total = total.log_softmax(dim=-1)
            best = total if best is None else torch.maximum(best, total)
        assert best is not None
        return best


def best_extensions(mixture: Mixture, barred: Tensor, going_on: Tensor, ending: Tensor, eos: int) -> list[Tensor]:
    """Return the total scores, parents and subwords [G, 2K] of each beam's best extensions, the best first.

    A hypothesis's score so far is `ending` [G, K] if the end symbol extends it, and `going_on` [G, K] if another
    subword does. Minus infinity in one of them, or in `barred` [V], forbids that extension.
    """
    kernels = kernels_for(barred.device)
    arguments = mixture, barred, going_on, ending, eos
    total, choice, failed = _in_one_pass(kernels, *arguments) if kernels else _plainly(*arguments)
    check_scores(failed)
    return [total, choice // len(barred), choice % len(barred)]


def check_scores(has_nan: bool) -> None:
    if has_nan:
        raise UserError("a score is NaN; check the fusion rule, the models' weights and the precision")


def _plainly(
    mixture: Mixture, barred: Tensor, going_on: Tensor, ending: Tensor, eos: int
) -> tuple[Tensor, Tensor, bool]:
    """The torch form. Returns the totals, their indices into [K * V], and whether any score is NaN."""
    scores = mixture.scores()
    ended = ending + scores[..., eos]
    scores = scores.add_(barred).add_(going_on[..., None])
    scores[..., eos] = ended
    total, choice = scores.flatten(1).topk(2 * going_on.size(1), dim=1)
    return total, choice, bool(total.isnan().any())  # topk puts NaN first


def _in_one_pass(
    kernels: Kernels, mixture: Mixture, barred: Tensor, going_on: Tensor, ending: Tensor, eos: int
) -> tuple[Tensor, Tensor, bool]:
    """The same as `_plainly` in C, which never stores the scores [G, K, V]."""
    (sentences, beam), size, terms = going_on.shape, len(barred), len(mixture.terms)
    logits = [values.float().contiguous() for values, _ in mixture.terms]
    rows = torch.stack([rows for _, rows in mixture.terms])
    points, scales = (0, None) if mixture.scales is None else (mixture.scales.size(1), mixture.scales.contiguous())
    assert all(values.size(1) == size for values in logits) and is_plain(rows, (terms, sentences, beam), torch.long)
    assert scales is None or is_plain(scales, (sentences, points, terms))
    assert is_plain(going_on, (sentences, beam)) and is_plain(ending, (sentences, beam))
    outside = torch.zeros(size) if mixture.outside is None else mixture.outside
    outside = functional.pad(outside, (0, -size % kernels.lanes), value=-torch.inf)
    room = torch.empty(torch.get_num_threads(), 2, len(outside))
    total, choice = torch.empty(sentences, 2 * beam), torch.empty(sentences, 2 * beam, dtype=torch.long)
    failed = kernels.call(
        "best_extensions",
        *(sentences, beam, size, eos, terms, points, mixture.is_ladder),
        *(*logits, None, None)[:3],
        *(rows, scales, outside, barred, going_on, ending, room, total, choice),
    )
    return total, choice, bool(failed)
