"""A key/value cache that a sentence's whole beam shares, and that beam search never has to reorder.

Shapes, here and in search: G sentences, K hypotheses each, T positions, S cache slots, H heads,
D width, V subwords.

Every token that any of a sentence's hypotheses has read gets one slot. A mask says which slots are
a hypothesis's own past, so reordering the beam reorders only the mask, and the context is stored once.
"""

import torch
from torch import Tensor

_SPARE_STEPS = 8  # between two compactions: more saves copying, fewer saves attention to dead slots


class BeamCache:
    def __init__(self, past: Tensor) -> None:
        """`past` [G, S] marks the real tokens of the context, which is stored first."""
        self.visible = past[:, None]  # [G, K, S]
        self._capacity = past.size(1)
        self._stores: dict[object, Tensor] = {}  # for each attention module [2, G, H, capacity, D/H]

    def extend(self, module: object, keys_values: Tensor) -> Tensor:
        """Store the newest tokens' keys and values [2, G, H, T, D/H], and return those of every slot."""
        used, new = self.visible.size(2), keys_values.size(3)
        if module not in self._stores:
            self._stores[module] = keys_values.new_zeros(*keys_values.shape[:3], self._capacity, keys_values.size(4))
        self._stores[module][..., used - new : used, :] = keys_values
        return self._stores[module][..., :used, :]

    def advance(self, width: int) -> None:
        """Give each of `width` hypotheses a sentence one new slot."""
        if self.visible.size(2) + width > self._capacity:
            self._compact(spare=_SPARE_STEPS * width)
        sentences = self.visible.size(0)
        own = torch.eye(width, dtype=torch.bool, device=self.visible.device).expand(sentences, -1, -1)
        self.visible = torch.cat([self.visible.expand(-1, width, -1), own], dim=2)

    def forget(self, rows: Tensor) -> None:
        """The rows [G, K] lose their past."""
        self.visible = self.visible & ~rows[..., None]

    def select(self, rows: Tensor, sentences: Tensor | None) -> None:
        if sentences is not None:
            self._stores = {module: store[:, sentences] for module, store in self._stores.items()}
        self.visible = select_rows(self.visible, rows, sentences)

    def _compact(self, spare: int) -> None:
        """Drop the slots of hypotheses that fell off the beam, and make room."""
        alive = self.visible.any(dim=1)  # [G, S]
        used = int(alive.sum(dim=1).max())
        order = alive.byte().argsort(dim=1, descending=True, stable=True)[:, :used]  # [G, used]
        self.visible = self.visible.take_along_dim(order[:, None], dim=2)
        self._capacity = used + spare
        for module, store in self._stores.items():
            kept = store.gather(3, order[None, :, None, :, None].expand(*store.shape[:3], used, store.size(4)))
            self._stores[module] = torch.nn.functional.pad(kept, (0, 0, 0, spare))


def select_rows(values: Tensor, rows: Tensor, sentences: Tensor | None = None) -> Tensor:
    """From [G, K, ...], the hypotheses `rows` [G', K'] of the sentences `sentences` [G'] (None: of all)."""
    if sentences is None:
        sentences = torch.arange(values.size(0), device=values.device)
    return values[sentences[:, None], rows]
