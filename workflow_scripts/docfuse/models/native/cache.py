"""A key/value cache that hypotheses share, and that search never has to reorder.

Shapes, here and in search: G sentences, K hypotheses each, N rows (hypotheses in no particular grouping),
T positions, S cache slots, H heads, D width, V subwords.

Each token that has been read has one slot, and a row is the list of its own past's slots. Extending a row copies
only that list, so a context or a common prefix is stored once, and rows come and go at any step.
"""

import torch
from torch import Tensor

from docfuse.models.native.kernels.attention import Sight
from docfuse.models.native.kernels.memory import allocate


class Cache:
    """The keys and values of all tokens: one store [S, 2D] for each attention, in which a token has one slot."""

    def __init__(self, attentions: int, width: int, dtype: torch.dtype, device: torch.device) -> None:
        self.stores = [torch.empty(1, 2 * width, dtype=dtype, device=device) for _ in range(attentions)]  # [S, 2D]
        self._free = torch.zeros(0, dtype=torch.long, device=device)

    def take(self, count: int, kept: Sight) -> Tensor:
        """Return `count` slots for new tokens. A slot that no row of `kept` attends to may be reused."""
        if len(self._free) < count:
            self._collect(count, kept)
        slots, self._free = self._free[:count], self._free[count:]
        return slots

    def _collect(self, count: int, kept: Sight) -> None:
        """Find the slots that are no longer used, and enlarge the stores if they are too few."""
        size = len(self.stores[0])
        unused = torch.ones(size, dtype=torch.bool, device=self._free.device)
        unused[kept.slots.flatten()] = False
        self._free = unused.nonzero()[:, 0]
        needed = size - len(self._free) + count
        # With less than an eighth to spare, this search for free slots would run at almost every step.
        if size < needed * 9 // 8:
            larger = needed * 3 // 2
            for index, store in enumerate(self.stores):
                self.stores[index] = allocate(larger, store.size(1), like=store)
                self.stores[index][:size] = store
            self._free = torch.cat([self._free, torch.arange(size, larger, device=self._free.device)])
