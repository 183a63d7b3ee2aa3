"""Scoring stretches of given translations on the engine. Shapes: see `cache`.

The plain twin is `search.stretches.plain_scores`. Here nothing is padded, each distinct source is encoded once, and
a prefix that several translations of one source share is read once.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from docfuse.models.native.engine import Engine
from docfuse.models.native.kernels.attention import Sight
from docfuse.models.native.scorers import TranslationScorer
from docfuse.models.scorer import Ids, Prompt

_BATCH_TOKENS, _OUTPUT_ROWS = 768, 128


class Stretch(NamedTuple):
    """The subwords `target[first:]` of a translation of `source`, which may stop short of its end."""

    source: Ids
    target: Ids
    first: int


class _Tree:
    """Each distinct prefix of one source's targets is a row, which reads the prefix's last token."""

    def __init__(self) -> None:
        self.rows: list[tuple[int, int, int, int]] = []
        """Each row's token, source, length, and one of the `paths` that it lies on."""
        self.paths: list[list[int]] = []
        self._known: dict[tuple[int, int, int], int] = {}

    def add(self, source: int, tokens: Sequence[int]) -> list[int]:
        """Return the row of each prefix of the tokens."""
        path: list[int] = []
        for token in tokens:
            path.append(self._known.setdefault((source, path[-1] if path else -1, token), len(self.rows)))
            if path[-1] == len(self.rows):
                self.rows.append((token, source, len(path), len(self.paths)))
        self.paths.append(path)
        return path


@torch.no_grad()
def log_probs(scorer: TranslationScorer, stretches: Iterable[Stretch]) -> dict[Stretch, float]:
    """Return each stretch's summed log-probability, given its source and the subwords before it.

    It runs in fp32 whatever the search does, since int8 moves these scores enough to change decisions.
    """
    found = dict.fromkeys(stretches, 0.0)
    for batch in _batches(each for each in found if each.first < len(each.target)):
        engine, tree = scorer.model.engine("fp32"), _Tree()
        prompts = [Prompt((group[0].source,)) for group in batch]
        needs: dict[int, list[tuple[Stretch, int]]] = {}
        for number, (prompt, group) in enumerate(zip(prompts, batch, strict=True)):
            prefix = scorer.prefix(prompt)
            for stretch in group:
                path = tree.add(number, [*prefix, *stretch.target[:-1]])[len(prefix) - 1 :]
                for row, subword in zip(path[stretch.first :], stretch.target[stretch.first :], strict=True):
                    needs.setdefault(row, []).append((stretch, subword))
        hidden, rows = _states(engine, tree, *scorer.encoded(engine, prompts)), list(needs)
        # The output layer is dear, so it runs only where a score is needed.
        for part in (rows[start : start + _OUTPUT_ROWS] for start in range(0, len(rows), _OUTPUT_ROWS)):
            picks = ((place, *need) for place, row in enumerate(part) for need in needs[row])
            places, owners, subwords = map(list, zip(*picks, strict=True))
            scores = engine.output.over(hidden[part]).log_softmax(dim=-1)[places, subwords]
            for stretch, score in zip(owners, scores.tolist(), strict=True):
                found[stretch] += score
    return found


def _states(engine: Engine, tree: _Tree, encoded: Tensor, source_lengths: Sequence[int]) -> Tensor:
    """Return the decoder's state [N, D] for each row of the tree. All rows run in one pass."""
    caches, nothing = engine.caches(), Sight.of_runs(torch.zeros(0, device=engine.device), [])
    assert caches[1]
    slots, source_slots = caches[0].take(len(tree.rows), nothing), caches[1].take(len(encoded), nothing)
    engine.remember(encoded, source_slots, caches[1].stores)
    tokens, sources, lengths, owners = torch.tensor(tree.rows, device=engine.device).T.contiguous()
    paths = Sight.of_runs(slots[[row for path in tree.paths for row in path]], list(map(len, tree.paths)))
    source = Sight.of_runs(source_slots, source_lengths).select(sources)
    return engine.decode(tokens, slots, Sight(paths.slots[owners], lengths), source, caches)


def _batches(stretches: Iterable[Stretch]) -> Iterator[list[list[Stretch]]]:
    """Group the stretches by their source, and the groups into batches of a bounded number of rows."""
    groups: dict[Ids, list[Stretch]] = {}
    for stretch in stretches:
        groups.setdefault(stretch.source, []).append(stretch)
    batch: list[list[Stretch]] = []
    tokens = 0
    for source, group in groups.items():
        size = len(source) + max(len(each.target) for each in group) + sum(len(s.target) - s.first for s in group)
        if batch and tokens + size > _BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
        batch.append(group)
        tokens += size
    if batch:
        yield batch
