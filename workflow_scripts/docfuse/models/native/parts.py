"""The parts in which T5 differs from the original transformer (Raffel et al. 2020). Shapes: see `cache`."""

import math

import torch
from torch import Tensor, nn

from docfuse.models.manifest import Buckets


class RootMeanSquareNorm(nn.Module):
    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__()
        self.weight, self.eps = nn.Parameter(torch.ones(width)), epsilon

    def forward(self, hidden: Tensor) -> Tensor:
        return self.weight * hidden * torch.rsqrt(hidden.square().mean(dim=-1, keepdim=True) + self.eps)


class RelativePositions(nn.Module):
    """A bias on the attention's scores that depends on how far the key lies from the query."""

    def __init__(self, buckets: Buckets, heads: int, looks_ahead: bool) -> None:
        super().__init__()
        self.reach, self.looks_ahead = buckets.reach, looks_ahead
        self.weight = nn.Parameter(torch.zeros(buckets.count, heads))

    def forward(self, offsets: Tensor) -> Tensor:
        """Return each head's bias [..., H] for keys that lie `offsets` [...] after their queries.

        Half of one direction's buckets hold one distance each, and the others grow logarithmically.
        """
        count = len(self.weight) // (1 + self.looks_ahead)
        distances, near = offsets.abs(), count // 2
        growth = (distances.clamp(min=near) / near).log() / math.log(self.reach / near) * (count - near)
        buckets = torch.where(distances < near, distances, (near + growth.long()).clamp(max=count - 1))
        return self.weight[buckets + count * (offsets > 0) if self.looks_ahead else buckets]
