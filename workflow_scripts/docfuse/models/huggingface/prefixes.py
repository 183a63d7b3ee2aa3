"""Computes a causal LM's states for many token sequences, running each distinct prefix only once."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from docfuse.models.huggingface.causal_engine import CausalEngine
from docfuse.models.huggingface.line_ends import log_odds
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


_Step = tuple[_Node, int]
"""A node and the token after it."""


class PrefixTrees:
    """One prefix tree for each owner (see `Text.owner`).

    After each context, a tree holds only the sequences that were last asked for, since a search goes on from those
    alone. Their cache slots are held until `keep` drops the tree.
    """

    def __init__(self, engine: CausalEngine) -> None:
        self._engine, self._caches, self._end = engine, engine.caches(), engine.network.symbols.eos
        self._roots: dict[Hashable, _Node] = {}
        self._latest: dict[Hashable, dict[Ids, set[_Node]]] = {}  # by owner and prefix, the nodes last asked for

    def keep(self, owners: Collection[Hashable]) -> None:
        """Drop the trees of all other owners, which frees their cache slots."""
        for owner in self._roots.keys() - owners:
            del self._roots[owner], self._latest[owner]

    def states(self, owner: Hashable, sequences: Sequence[tuple[Ids, Ids]]) -> list[Tensor]:
        """For each prefix and target, the T + 1 states that predict the target and its end, with their gains."""
        paths = self._read([(owner, prefix, target) for prefix, target in sequences])
        # No word comes before a line's first state. The end symbol stands in for one, since it has no gain.
        steps = [
            step
            for path, (_, target) in zip(paths, sequences, strict=True)
            for step in zip([path[0], *path[:-1]], (self._end, *target), strict=True)
        ]
        states = self._engine.with_gains(_hidden([node for path in paths for node in path]), *self._tensors(steps))
        return list(states.split(list(map(len, paths))))

    def log_probs(self, requests: Sequence[tuple[Hashable, Ids, Ids]]) -> list[float]:
        """Return log p(target | prefix) for each owner, prefix and target. No target may be empty."""
        paths, engine = self._read([(owner, prefix, target[:-1]) for owner, prefix, target in requests]), self._engine
        fresh = list(dict.fromkeys(node for path in paths for node in path if node.normaliser is None))
        for part in (fresh[start : start + _LOGIT_ROWS] for start in range(0, len(fresh), _LOGIT_ROWS)):
            for node, value in zip(part, engine.raw_logits(_hidden(part)).logsumexp(dim=1).tolist(), strict=True):
                node.normaliser = value
        # Each distinct step is scored once.
        steps = [list(zip(path, target, strict=True)) for path, (_, _, target) in zip(paths, requests, strict=True)]
        distinct = list(dict.fromkeys(step for path in steps for step in path))
        logits = dict(zip(distinct, engine.logits_of(*self._tensors(distinct)).tolist(), strict=True))
        scores = [[logits[step] - (step[0].normaliser or 0) for step in path] for path in steps]
        if engine.network.ends.exist:
            self._add_joined_ends(steps, scores)
        return list(map(sum, scores))

    def _add_joined_ends(self, steps: list[list[_Step]], scores: list[list[float]]) -> None:
        """Let each text's last score count the tokens that join its last word to a line break; see `line_ends`."""
        last_words = [path[-2] if path[-1][1] == self._end and len(path) > 1 else path[-1] for path in steps]
        gains = self._engine.gains(*self._tensors(last_words))
        last = gains.new_tensor([own[-1] for own in scores])
        is_whole = self._tensor([path[-1][1] for path in steps]) == self._end
        last = torch.where(is_whole, torch.logaddexp(last, log_odds(gains)), last + gains)
        for own, score in zip(scores, last.tolist(), strict=True):
            own[-1] = score

    def _tensor(self, values: Sequence[int]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._engine.device)

    def _tensors(self, steps: Sequence[_Step]) -> tuple[Tensor, Tensor]:
        return _hidden([node for node, _ in steps]), self._tensor([token for _, token in steps])

    def _read(self, requests: Sequence[tuple[Hashable, Ids, Ids]]) -> list[list[_Node]]:
        """Add the sequences to the trees, and run their new tokens in one pass.

        Returns, for each sequence, the nodes from its prefix's last token on.
        """
        paths, fresh = [], []
        for number, (owner, prefix, tokens) in enumerate(requests):
            node, path = self._roots.setdefault(owner, _Node(-1)), []
            for depth, token in enumerate((*prefix, *tokens)):
                if token not in node.following:
                    node.following[token] = _Node(token)
                    fresh.append((node.following[token], number, depth))
                path.append(node := node.following[token])
            paths.append(path)
        self._prune(requests, paths)
        if fresh:
            self._run(fresh, paths)
        return [path[len(prefix) - 1 :] for path, (_, prefix, _) in zip(paths, requests, strict=True)]

    def _prune(self, requests: Sequence[tuple[Hashable, Ids, Ids]], paths: list[list[_Node]]) -> None:
        """Let these paths replace the earlier ones of their owner and prefix, and cut off what no path uses."""
        asked: dict[Hashable, dict[Ids, set[_Node]]] = {}
        for (owner, prefix, _), path in zip(requests, paths, strict=True):
            asked.setdefault(owner, {}).setdefault(prefix, set()).update(path)
        for owner, nodes in asked.items():
            self._latest.setdefault(owner, {}).update(nodes)
            used = self._used(owner)
            for node in (self._roots[owner], *used):
                node.following = {token: child for token, child in node.following.items() if child in used}

    def _used(self, owner: Hashable) -> set[_Node]:
        return set().union(*self._latest[owner].values())

    def _run(self, fresh: list[tuple[_Node, int, int]], paths: list[list[_Node]]) -> None:
        """Compute the states of the `fresh` nodes. Each comes with the number of its path and its depth in it."""
        tensor = self._tensor
        held = [node.slot for owner in self._latest for node in self._used(owner) if node.slot >= 0]
        slots = self._caches[0].take(len(fresh), Sight.of_runs(tensor(held), [len(held)]))
        for (node, _, _), slot in zip(fresh, slots.tolist(), strict=True):
            node.slot = slot
        whole = Sight.of_runs(tensor([node.slot for path in paths for node in path]), list(map(len, paths)))
        past = Sight(whole.slots[tensor([n for _, n, _ in fresh])], tensor([depth + 1 for _, _, depth in fresh]))
        hidden = self._engine.decode(tensor([node.token for node, _, _ in fresh]), slots, past, None, self._caches)
        for (node, _, _), state in zip(fresh, hidden, strict=True):
            node.hidden = state


def _hidden(nodes: Sequence[_Node]) -> Tensor:
    return torch.stack([node.hidden for node in nodes if node.hidden is not None])
