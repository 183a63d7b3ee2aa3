"""`selection` for a CUDA graph: it never waits for the device, and writes few arrays of rows by vocabulary."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from docfuse.models.native.kernels.selection import Mixture, check_scores
from docfuse.models.native.transfer import Parcel

# The ladder's sums lose their terms below e^-87. Even a million of those are only rounding in a sum above this.
_LEAST_SUM = math.exp(-56)
_POWERS = 3  # of the ladder's factor; about the square root of its rungs needs the fewest arrays


class Ranking:
    """Finds the best extensions of G beams of K places, and brings them to the host."""

    def __init__(self, barred: Tensor, reserved: Tensor, eos: int, sentences: int, beam: int) -> None:
        """`reserved` lists the subwords for which `barred` [V] is minus infinity, and then the end symbol."""
        self._barred, self._reserved, self._eos = barred, reserved, eos
        self._columns = min(2 * beam + 1, len(barred))  # of each hypothesis: its best subwords, and last its ending
        shape = (sentences, 2 * beam)
        layout = {"total": (torch.float32, shape), "choice": (torch.long, shape), "token": (torch.long, shape)}
        self._found = Parcel({**layout, "least_sum": (torch.float32, ())}, barred.device)

    def start(self, mixture: Mixture, going_on: Tensor, ending: Tensor, short_cut: bool) -> None:
        """Do the device's part of `best_extensions`. Each term must have one row for each place, and is overwritten."""
        found = self._found.device
        scores = self._scores(mixture, short_cut, found).view(*going_on.shape, -1)
        ended = ending + scores[..., self._eos]
        totals, tokens = scores.index_fill_(2, self._reserved, -torch.inf).topk(self._columns)
        totals.add_(going_on[..., None])[..., -1].copy_(ended)
        torch.topk(totals.flatten(1), found["total"].size(1), out=(found["total"], found["choice"]))
        torch.gather(tokens.flatten(1), 1, found["choice"], out=found["token"])

    def result(self, sentences: np.ndarray, checks_sums: bool) -> list[np.ndarray] | None:
        """Wait for the totals, parents and subwords of these beams. Return None if the short cut was not exact."""
        self._found.fetch()
        found = self._found.host
        if checks_sums and not found["least_sum"] > _LEAST_SUM:
            return None
        total, (rows, columns) = found["total"][sentences], np.divmod(found["choice"][sentences], self._columns)
        check_scores(bool(np.isnan(total).any()))  # topk puts NaN first
        return [total, rows, np.where(columns == self._columns - 1, self._eos, found["token"][sentences])]

    def _scores(self, mixture: Mixture, short_cut: bool, found: Mapping[str, Tensor]) -> Tensor:
        first = mixture.terms[0][0]
        if mixture.scales is None:
            return first + self._barred  # a copy, since a user's rule may keep its result
        if not (mixture.is_unscaled or (mixture.is_ladder and short_cut)):
            return mixture.scores()
        if mixture.outside is not None:
            first.index_fill_(1, self._reserved[:-1], -torch.inf)
        log_probs = first.log_softmax(dim=1, dtype=torch.float32)
        if mixture.is_unscaled:
            return log_probs
        return _ladder(log_probs, mixture.terms[1][0], mixture.scales[0, :, 1], found["least_sum"])


def _ladder(log_probs: Tensor, ratio: Tensor, scales: Tensor, least_sum: Tensor) -> Tensor:
    """Equation 2 for the `scales` 0, s, 2s and so on of `ratio` [N, V], in place of the TM's `log_probs` [N, V].

    With p = exp(log_probs) and f = exp(s * ratio), the score at rung k is log p + k log f - log Z_k, where Z_k is the
    sum of p f^k. Two exponentials serve all rungs, as in selection.c. The smallest Z_k is written to `least_sum`.
    """
    step, rungs = scales[1:2], len(scales)
    gain = torch.addcmul(ratio.amax(dim=1, keepdim=True) * -step, ratio, step)  # log f, shifted to at most 0
    # One matrix product of (p, p f^3, p f^6, ...) and (f, f^2, f^3) gives Z_1, Z_2 and so on. Z_0 is 1.
    powers = gain.new_empty(_POWERS, *gain.shape)
    starts = gain.new_empty(math.ceil((rungs - 1) / _POWERS), *gain.shape)
    for series, first, factor in ((powers, gain, powers[0]), (starts, log_probs, powers[-1])):
        torch.exp(first, out=series[0])
        for index in range(1, len(series)):
            torch.mul(series[index - 1], factor, out=series[index])
    sums = torch.bmm(starts.transpose(0, 1), powers.permute(1, 2, 0)).flatten(1)[:, : rungs - 1]
    del powers, starts, series, factor
    torch.amin(sums, dim=(0, 1), out=least_sum)
    shifts = functional.pad(sums.log(), (1, 0))
    # log Z_k is convex in k, so a subword's best rung is the number of its increments that lie below the gain.
    rung = torch.searchsorted(shifts.diff(dim=1), gain)
    return log_probs.addcmul_(gain, rung).sub_(shifts.gather(1, rung))
