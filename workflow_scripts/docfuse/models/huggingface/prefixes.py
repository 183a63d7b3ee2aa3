"""Computes a causal LM's states for many token sequences, running each distinct prefix only once."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from docfuse.models.huggingface.causal_engine import CausalEngine
from docfuse.models.native.kernels.attention import Sight
from docfuse.models.scorer import Ids

_LOGIT_ROWS = 512  # how many states go through the output layer at a time


@dataclass(eq=False)
class _Node:
    """One token of a prefix tree."""

    token: int
    slot: int = -1
    """The token's slot in the cache, once the LM has read it."""
    hidden: Tensor | None = None
    normaliser: float | None = None
    """The log of the softmax's denominator for the next token."""
    following: dict[int, "_Node"] = field(default_factory=dict)


class PrefixTrees:
    """One prefix tree for each owner (see `Text.owner`). A tree holds its cache slots until `keep` drops it."""

    def __init__(self, engine: CausalEngine) -> None:
        self._engine, self._caches = engine, engine.caches()
        self._roots: dict[Hashable, _Node] = {}
        self._slots: dict[Hashable, list[int]] = {}

    def keep(self, owners: Collection[Hashable]) -> None:
        """Drop the trees of all other owners, which frees their cache slots."""
        for owner in self._roots.keys() - owners:
            del self._roots[owner], self._slots[owner]

    def states(self, owner: Hashable, sequences: Sequence[tuple[Ids, Ids]]) -> list[Tensor]:
        """For each prefix and target, the states [T + 1, D] that predict the target and its end."""
        paths = self._read([(owner, prefix, target) for prefix, target in sequences])
        return [_hidden(path) for path in paths]

    def log_probs(self, requests: Sequence[tuple[Hashable, Ids, Ids]]) -> list[float]:
        """Return log p(target | prefix) for each owner, prefix and target. No target may be empty."""
        paths, engine = self._read([(owner, prefix, target[:-1]) for owner, prefix, target in requests]), self._engine
        fresh = list(dict.fromkeys(node for path in paths for node in path if node.normaliser is None))
        for part in (fresh[start : start + _LOGIT_ROWS] for start in range(0, len(fresh), _LOGIT_ROWS)):
            for node, value in zip(part, engine.output(_hidden(part)).float().logsumexp(dim=1).tolist(), strict=True):
                node.normaliser = value
        # A step is a node and the token after it. Each distinct step is scored once.
        steps = [list(zip(path, target, strict=True)) for path, (_, _, target) in zip(paths, requests, strict=True)]
        distinct = list(dict.fromkeys(step for path in steps for step in path))
        tokens = torch.tensor([token for _, token in distinct], device=engine.device)
        logits = dict(zip(distinct, engine.logits_of(_hidden([n for n, _ in distinct]), tokens).tolist(), strict=True))
        return [sum(logits[step] - (step[0].normaliser or 0) for step in path) for path in steps]

    def _read(self, requests: Sequence[tuple[Hashable, Ids, Ids]]) -> list[list[_Node]]:
        """Add the sequences to the trees, and run their new tokens in one pass.

        Returns, for each sequence, the nodes from its prefix's last token on.
        """
        paths, fresh = [], []
        for number, (owner, prefix, tokens) in enumerate(requests):
            node, path = self._roots.setdefault(owner, _Node(-1)), []
            self._slots.setdefault(owner, [])
            for depth, token in enumerate((*prefix, *tokens)):
                if token not in node.following:
                    node.following[token] = _Node(token)
                    fresh.append((node.following[token], number, depth))
                path.append(node := node.following[token])
            paths.append(path)
        if fresh:
            self._run(fresh, paths, [owner for owner, _, _ in requests])
        return [path[len(prefix) - 1 :] for path, (_, prefix, _) in zip(paths, requests, strict=True)]

    def _run(self, fresh: list[tuple[_Node, int, int]], paths: list[list[_Node]], owners: list[Hashable]) -> None:
        """Compute the states of the `fresh` nodes. Each comes with the number of its path and its depth in it."""

        def tensor(values: list[int]) -> Tensor:
            return torch.tensor(values, dtype=torch.long, device=self._engine.device)

        held = [slot for slots in self._slots.values() for slot in slots]
        slots = self._caches[0].take(len(fresh), Sight.of_runs(tensor(held), [len(held)]))
        for (node, number, _), slot in zip(fresh, slots.tolist(), strict=True):
            node.slot = slot
            self._slots[owners[number]].append(slot)
        whole = Sight.of_runs(tensor([node.slot for path in paths for node in path]), list(map(len, paths)))
        past = Sight(whole.slots[tensor([n for _, n, _ in fresh])], tensor([depth + 1 for _, _, depth in fresh]))
        hidden = self._engine.decode(tensor([node.token for node, _, _ in fresh]), slots, past, None, self._caches)
        for (node, _, _), state in zip(fresh, hidden, strict=True):
            node.hidden = state


def _hidden(nodes: Sequence[_Node]) -> Tensor:
    return torch.stack([node.hidden for node in nodes if node.hidden is not None])
