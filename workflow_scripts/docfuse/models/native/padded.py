"""One of our transformers during a search with fixed shapes, which a CUDA graph can replay. Shapes: see `cache`.

Each sentence has a *seat*: its own P + S slots of the target cache, and F of the source cache. Its prefix ends at slot
P, and its K hypotheses share the S slots after that. Each attends to the whole seat through a mask, so no keys are ever
gathered or reordered. The device keeps only keys and values; the host sends everything else at each step.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from docfuse.models.native.cache import Cache
from docfuse.models.native.decoding import Swapped, WindowDecoding
from docfuse.models.native.kernels.attention import Masked
from docfuse.models.native.scorers import LanguageScorer
from docfuse.models.native.transfer import Layout, upload
from docfuse.models.scorer import Prediction, Prompt

ALIGNMENT = 16  # torch copies a mask for each attention unless its width is a multiple of this


class Sizes(NamedTuple):
    seats: int
    beam: int
    prefix: int  # P
    target: int  # S
    source: int  # F


@dataclass(frozen=True)
class Rows:
    """What all models read in one step."""

    seats: np.ndarray  # [G]
    tokens: np.ndarray  # [G, K]: each hypothesis's newest subword
    steps: np.ndarray  # [G, K]: how many subwords it has
    length: np.ndarray  # [G, K]: how many of them are in its current sentence
    is_last: np.ndarray  # [G, K]: true if that is the last sentence of its window
    slots: np.ndarray  # [G, K]: which of the S slots its newest subword gets
    visible: np.ndarray  # [G, K, S]: true for the slots of its subwords
    written: np.ndarray  # [G, S]: the `steps` at which each slot was written


class Opening(NamedTuple):
    """What a model reads of a prompt before the first step."""

    prompt: Prompt
    prefix: list[int]
    source: int
    """The number of the source's states."""


class PaddedDecoding:
    """The caches of one model, and its part of a step."""

    def __init__(self, scorer: LanguageScorer, precision: str) -> None:
        self._scorer, self._engine = scorer, scorer.model.engine(precision)
        self._is_window = isinstance(scorer.start(precision), WindowDecoding)
        past, source = self._engine.caches()
        self._past, self._source = _stacked(past), _stacked(source) if source else None
        self._seen, self._hidden = self._past.new_zeros(()), self._past.new_full((), -torch.inf)
        self._sizes, self._reach = Sizes(0, 0, 0, 0, 0), 0
        self._openings = np.zeros((0, 3), np.int64)  # for each seat: its cached prefix, the token after it, its source

    def opening(self, prompt: Prompt) -> Opening:
        source = 0 if self._source is None else self._scorer.source_length(prompt)
        return Opening(prompt, self._scorer.prefix(prompt), source)

    def needs(self, seats: np.ndarray, openings: Sequence[Opening]) -> tuple[int, int]:
        """Return the least P and F for the sentences in these seats, and for those that are to join."""
        prefix, _, source = self._openings[seats].max(axis=0, initial=0).tolist()
        return max([prefix, *(len(each.prefix) - 1 for each in openings)]), max([source, *(o.source for o in openings)])

    def resize(self, sizes: Sizes, kept: np.ndarray, kept_on_device: Tensor) -> None:
        """Make new caches, and move the sentences in the seats `kept` to the first seats."""
        old, self._sizes = self._sizes, sizes
        prefix, target = min(old.prefix, sizes.prefix), min(old.target, sizes.target)
        moved = slice(old.prefix - prefix, old.prefix + target), slice(sizes.prefix - prefix, sizes.prefix + target)
        self._past = _resized(self._past, sizes.seats, sizes.prefix + sizes.target, kept_on_device, *moved)
        if self._source is not None:
            source = slice(min(old.source, sizes.source))
            self._source = _resized(self._source, sizes.seats, sizes.source, kept_on_device, source, source)
        self._openings = np.pad(self._openings[kept], ((0, sizes.seats - len(kept)), (0, 0)))
        if (reach := max(sizes.prefix + sizes.target, sizes.source)) > self._reach:
            self._tabulate(4 * reach)

    def _tabulate(self, reach: int) -> None:
        """The engine replaces its own tables of positions whenever it likes, so a graph must not read those."""
        network, self._reach = self._engine.network, reach
        offsets = torch.arange(-reach, reach, device=self._engine.device)
        self._sinusoids = network.sinusoids(offsets[reach:])
        stacks = network.encoder, network.decoder
        self._biases = [stack.positions(offsets).T.contiguous() if stack.positions else None for stack in stacks]

    def layout(self) -> Layout:
        """Describe the arrays that `write` fills and `predict` reads."""
        seats, beam, prefix, target, source = self._sizes
        layout = dict.fromkeys(("tokens", "positions", "slots"), (torch.long, (seats, beam)))
        return {
            **layout,
            "visible": (torch.bool, (seats, beam, prefix + target)),
            "keys": (torch.long, (seats, prefix + target if self._biases[1] is not None else 0)),
            "source": (torch.bool, (seats, source)),
            "swap": (torch.bool, (seats, beam)),
        }

    def vacate(self, inputs: Mapping[str, np.ndarray]) -> None:
        """Fill new inputs for seats without a sentence. Those run too, and must stay finite and within their seats."""
        seats, _, prefix, target, _ = self._sizes
        inputs["tokens"][:] = self._scorer.first_token
        inputs["slots"][:] = (prefix + target) * np.arange(seats)[:, None]
        inputs["visible"][..., 0] = inputs["source"][:, :1] = True

    def write(self, inputs: Mapping[str, np.ndarray], rows: Rows) -> None:
        """Fill one step's inputs on the host."""
        (_, _, prefix, target, source), seats, symbols = self._sizes, rows.seats, self._scorer.symbols
        cached, first, sources = self._openings[seats].T[..., None]  # each [G, 1]
        tokens, positions, visible = np.where(rows.steps == 0, first, rows.tokens), cached + rows.steps, rows.visible
        before = (np.arange(-prefix, 0) >= -cached)[:, None]
        if inputs["keys"].size:  # only distances matter, so these positions count from the end of the cached prefix
            inputs["keys"][seats, :prefix], inputs["keys"][seats, prefix:] = np.arange(-prefix, 0), rows.written
            positions = rows.steps
        if (is_later := rows.length < rows.steps).any():  # some hypothesis has ended a sentence of its window
            ended = is_later & (rows.length == 0)
            if self._is_window:
                tokens[ended] = symbols.separator
            elif not self._scorer.context:  # such a model starts afresh at each sentence
                tokens[ended] = self._scorer.first_token
                positions = positions if inputs["keys"].size else np.where(is_later, rows.length, positions)
                visible = visible & (rows.written[:, None] >= (rows.steps - rows.length)[..., None])
                before = before & ~is_later[..., None]
        inputs["tokens"][seats], inputs["positions"][seats], inputs["swap"][seats] = tokens, positions, ~rows.is_last
        inputs["slots"][seats] = (prefix + target) * seats[:, None] + prefix + rows.slots
        inputs["visible"][seats, :, :prefix], inputs["visible"][seats, :, prefix:] = before, visible
        inputs["source"][seats] = np.arange(source) < sources

    def predict(self, inputs: Mapping[str, Tensor]) -> Prediction:
        """Read one token for each place of each seat. Doing so twice with the same inputs changes nothing."""
        engine, symbols, positions = self._engine, self._scorer.symbols, inputs["positions"]
        past = self._masked(inputs["visible"], self._biases[1], positions, inputs["keys"])
        source = None if self._source is None else (self._masked(inputs["source"][:, None]), self._source.flatten(1, 2))
        x = self._embed(inputs["tokens"], positions)
        hidden = engine.run_decoder(x, inputs["slots"].flatten(), past, self._past.flatten(1, 2), source)
        if self._is_window:
            return Swapped(hidden, engine.output.over, inputs["swap"].flatten(), (symbols.eos, symbols.separator))
        return Prediction(hidden, engine.output.over, engine.output)

    def begin(self, openings: Sequence[Opening], seats: np.ndarray, seats_on_device: Tensor) -> None:
        """Read these prompts' sources and prefixes into their seats. A prefix's last token is left to the step."""
        self._openings[seats] = [(len(each.prefix) - 1, each.prefix[-1], each.source) for each in openings]
        if self._source is not None:
            self._read_sources(self._source, [each.prompt for each in openings], seats)
        if not (width := _aligned(max(len(each.prefix) - 1 for each in openings))):
            return
        device, source = self._engine.device, None
        if self._source is not None:
            real = upload(np.arange(self._sizes.source) < self._openings[seats, 2:], device)
            source = self._masked(real[:, None]), self._source.index_select(1, seats_on_device).flatten(1, 2)
        # The prefixes are padded on the left, where a token sees only itself.
        inputs, places = _padded([each.prefix[:-1] for each in openings], width, left=True), np.arange(width)
        visible = ((inputs[1, :, None] >= 0) & (places[:, None] >= places)) | (places[:, None] == places)
        tokens, positions, slots = upload(inputs.clip(min=0), device)
        past = self._masked(upload(visible, device), self._biases[1], positions, positions)
        stores = self._past.new_empty(len(self._past), len(openings), width, self._past.size(3))
        self._engine.run_decoder(self._embed(tokens, positions), slots.flatten(), past, stores.flatten(1, 2), source)
        self._past[:, :, self._sizes.prefix - width : self._sizes.prefix].index_copy_(1, seats_on_device, stores)

    def _read_sources(self, cache: Tensor, prompts: Sequence[Prompt], seats: np.ndarray) -> None:
        encoded, lengths = self._scorer.encoded(self, prompts)
        places = np.arange(self._sizes.source)
        slots = (len(places) * seats[:, None] + places)[places < np.array(lengths)[:, None]]
        self._engine.remember(encoded, upload(slots, cache.device), cache.flatten(1, 2))

    def encode(self, sources: Sequence[Sequence[int]]) -> Tensor:
        """The same as `Engine.encode`, without waiting for the device."""
        engine = self._engine
        inputs = _padded(sources, _aligned(max(map(len, sources))), left=False)
        tokens, positions, slots = upload(inputs.clip(min=0), engine.device)
        real = inputs[1] >= 0
        sight = self._masked(upload(real[:, None], engine.device), self._biases[0], positions, positions)
        x = self._embed(tokens, positions, engine.network.source_embedding)
        encoded = engine.run_encoder(x, slots.flatten(), sight, self._past.new_empty(len(x), self._past.size(3)))
        return encoded.index_select(0, upload(inputs[2][real], engine.device))

    def _embed(self, tokens: Tensor, positions: Tensor, table: Tensor | None = None) -> Tensor:
        network = self._engine.network
        embedded = functional.embedding(tokens.flatten(), network.embedding if table is None else table)
        if network.architecture.relative_positions:
            return embedded
        placed = functional.embedding(positions.flatten(), self._sinusoids)
        return placed.add_(embedded, alpha=math.sqrt(self._engine.width))

    def _masked(self, visible: Tensor, biases: Tensor | None = None, *positions: Tensor) -> Masked:
        """`visible` is [G, R or 1, S]. `biases` is a `Bias.table`, for the queries' and the keys' `positions`."""
        added = self._seen
        if biases is not None:
            queries, keys = positions
            added = biases[:, keys[:, None] - queries[..., None] + self._reach].transpose(0, 1).to(added.dtype)
        return Masked(torch.where(visible[:, None], added, self._hidden).contiguous())


def _aligned(width: int) -> int:
    return width + -width % ALIGNMENT


def _padded(sequences: Sequence[Sequence[int]], width: int, left: bool) -> np.ndarray:
    """Return [3, G, width]: the tokens, their positions, which are -1 for padding, and a slot for each."""
    tokens, positions, slots = inputs = np.full((3, len(sequences), width), -1, np.int64)
    for row, sequence in enumerate(sequences):
        span = slice(width - len(sequence), width) if left else slice(len(sequence))
        tokens[row, span], positions[row, span] = sequence, np.arange(len(sequence))
    slots[:] = np.arange(slots.size).reshape(slots.shape)
    return inputs


def _stacked(cache: Cache) -> Tensor:
    """Return an empty cache [attentions, seats, slots, 2D] for the same attentions."""
    return cache.stores[0].new_empty(len(cache.stores), 0, 0, cache.stores[0].size(1))


def _resized(cache: Tensor, seats: int, slots: int, kept: Tensor, old: slice, new: slice) -> Tensor:
    # Zeros, since even a slot that is masked out would spread a NaN.
    resized = cache.new_zeros(len(cache), seats, slots, cache.size(3))
    if len(kept):
        resized[:, : len(kept), new].copy_(cache[:, :, old].index_select(1, kept))
    return resized
