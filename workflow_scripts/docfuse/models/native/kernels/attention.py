"""Attention in which each row attends to its own list of cache slots. Shapes: see `models.native.cache`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from docfuse.models.native.kernels.compiler import kernels_for
from docfuse.models.native.kernels.linear import is_plain

_BLOCK = 16  # rows that torch handles together; neighbouring rows mostly attend to the same slots


@dataclass(frozen=True)
class Sight:
    """The slots that each row attends to."""

    slots: Tensor  # [N, T], int32; beyond a row's length it holds valid slot numbers that are ignored
    lengths: Tensor  # [N]

    @classmethod
    def of_runs(cls, slots: Tensor, lengths: Sequence[int]) -> "Sight":
        """Divide `slots` into consecutive runs of the given lengths, one run for each row."""
        sizes, longest = torch.tensor(lengths, dtype=torch.long, device=slots.device), max(lengths, default=0)
        places = (sizes.cumsum(0) - sizes)[:, None] + torch.arange(longest, device=slots.device)
        return cls(slots.int()[places.clamp(max=len(slots) - 1)], sizes)

    def select(self, rows: Tensor) -> "Sight":
        return Sight(self.slots.index_select(0, rows), self.lengths[rows])

    def extended(self, slots: Tensor) -> "Sight":
        """Return the sight in which each row also attends to its one of `slots` [N]."""
        width = int(self.lengths.max()) + 1 if len(slots) else 0
        return Sight(self._padded(width).scatter_(1, self.lengths[:, None], slots[:, None].int()), self.lengths + 1)

    def then(self, more: "Sight") -> "Sight":
        """Return these rows followed by the rows of `more`."""
        lengths = torch.cat([self.lengths, more.lengths])
        width = int(lengths.max())
        return Sight(torch.cat([self._padded(width), more._padded(width)]), lengths)

    def _padded(self, width: int) -> Tensor:
        slots = self.slots.new_zeros(len(self.slots), width)
        slots[:, : self.slots.size(1)] = self.slots[:, :width]
        return slots

    @cached_property
    def blocks(self) -> tuple[Tensor, Tensor, Tensor]:
        """Group the rows into B blocks of R, so that a beam's context and common prefix are fetched only once.

        Returns the slots [B, S] that any row of a block attends to, a mask [B, R, S] of those that each row does, and
        the position [B, R, S] that each has in that row.
        """
        count, device = self.slots.size(0), self.slots.device
        real = torch.arange(self.slots.size(1), device=device) < self.lengths[:, None]
        rows = torch.arange(count + -count % _BLOCK, device=device).clamp(max=count - 1)
        seen = torch.where(real, self.slots, self.slots[:, :1])[rows].view(len(rows) // _BLOCK, -1).long()
        ordered, order = seen.sort(dim=1)
        rank = functional.pad(ordered.diff(dim=1).sign().cumsum(dim=1), (1, 0))
        union = ordered[:, :1].repeat(1, int(rank.max()) + 1).scatter_(1, rank, ordered)
        places = torch.empty_like(rank).scatter_(1, order, rank).unflatten(1, (_BLOCK, -1))
        positions = (real * torch.arange(real.size(1), device=device))[rows].view_as(places)
        positions = places.new_full((len(union), _BLOCK, union.size(1)), -1).scatter_(2, places, positions)
        return union, positions >= 0, positions


@dataclass(frozen=True)
class Masked:
    """A sight with fixed shapes: the rows form G equal groups, and each group attends to its own Gth of the store."""

    mask: Tensor  # [G, H or 1, rows of a group or 1, slots of a group]: added to the scores, with any bias


@dataclass(frozen=True)
class Bias:
    """What is added to the attention's scores for the distance between a query and a key."""

    table: Tensor  # [H, 2L]: column L + d is for a key that lies d positions after its query
    positions: Tensor  # [N]: each query's own position, which like each key's is below L

    def of(self, rows: Tensor, keys: Tensor) -> Tensor:
        """Return the bias [H, ...] for the queries in `rows` and the keys at the positions `keys`."""
        return self.table[:, self.table.size(1) // 2 + keys - self.positions[rows]]


def remember(store: Tensor, slots: Tensor, keys_values: Tensor) -> None:
    """Write rows [N, 2D] into the `slots` [N] of a store [S, 2D]."""
    if kernels := kernels_for(store.device):
        rows, size = len(slots), store.size(1)
        assert _is_columns(keys_values, rows, size) and is_plain(slots, (rows,), torch.long)
        kernels.call("remember", rows, keys_values.stride(0), size // 2, keys_values, slots, store)
    else:
        store.index_copy_(0, slots, keys_values)


def attend(
    queries: Tensor,
    store: Tensor,
    sight: Sight | Masked,
    heads: int,
    cap: float | None = None,
    bias: Bias | None = None,
) -> Tensor:
    """Attend from queries [N, D] to the keys and values in a store [S, 2D], and return the mixed values [N, D].

    With `cap`, a score s becomes cap * tanh(s / cap), as in Gemma 2.
    """
    if isinstance(sight, Masked):
        assert not cap and not bias
        return _attend_in_groups(queries, store, sight.mask, heads)
    rows, width = queries.shape
    kernels = kernels_for(store.device)
    if cap or not kernels or width // heads % 8:
        return _attend_in_blocks(queries, store, sight, heads, cap, bias)
    most = sight.slots.size(1)
    assert _is_columns(queries, rows, width) and is_plain(store, (len(store), 2 * width))
    assert is_plain(sight.slots, (rows, most), torch.int32) and is_plain(sight.lengths, (rows,), torch.long)
    mixed, room = torch.empty(rows, width), torch.empty(torch.get_num_threads(), heads, most + 16)
    table, positions, reach = (bias.table, bias.positions, bias.table.size(1) // 2) if bias else (None, None, 0)
    assert not bias or (is_plain(bias.table, (heads, 2 * reach)) and is_plain(bias.positions, (rows,), torch.long))
    assert not bias or most <= reach
    sizes = rows, queries.stride(0), width, heads, most, reach
    kernels.call("attend", *sizes, queries, store, sight.slots, sight.lengths, table, positions, room, mixed)
    return mixed


def _is_columns(values: Tensor, rows: int, width: int) -> bool:
    """True if `values` is fp32 of this shape with contiguous rows, as a slice of a wider matrix's columns is."""
    return values.shape == (rows, width) and values.stride(1) == 1 and values.dtype == torch.float32


def _attend_in_groups(queries: Tensor, store: Tensor, mask: Tensor, heads: int) -> Tensor:
    keys, values = store.view(len(mask), mask.size(3), 2, heads, -1).permute(2, 0, 3, 1, 4)
    grouped = queries.unflatten(0, (len(mask), -1)).unflatten(2, (heads, -1)).transpose(1, 2)
    mixed = functional.scaled_dot_product_attention(grouped, keys, values, mask)
    return mixed.transpose(1, 2).reshape(queries.shape).contiguous()  # fused kernels already write this order


def _attend_in_blocks(
    queries: Tensor, store: Tensor, sight: Sight, heads: int, cap: float | None, bias: Bias | None
) -> Tensor:
    """The same as `attend`, in torch: for a GPU, or where the C kernel does not apply."""
    union, visible, positions = sight.blocks
    keys, values = functional.embedding(union, store).unflatten(2, (2, heads, -1)).permute(2, 0, 3, 1, 4)
    padded = functional.pad(queries, (0, 0, 0, -len(queries) % _BLOCK)).view(len(union), _BLOCK, heads, -1)
    if cap:
        scores = cap * ((padded.transpose(1, 2) @ keys.mT).float() / (cap * keys.size(-1) ** 0.5)).tanh()
        mixed = scores.masked_fill(~visible[:, None], -torch.inf).softmax(dim=-1).to(values.dtype) @ values
    else:
        mask = visible[:, None]
        if bias:
            rows = torch.arange(len(union) * _BLOCK, device=union.device).clamp(max=len(queries) - 1)
            added = bias.of(rows.view(-1, _BLOCK, 1), positions).transpose(0, 1).to(keys.dtype)
            mask = added.masked_fill(~mask, -torch.inf).contiguous()
        mixed = functional.scaled_dot_product_attention(padded.transpose(1, 2), keys, values, mask)
    return mixed.transpose(1, 2).reshape(-1, queries.size(1))[: len(queries)].contiguous()
