"""The state of one of our transformers during a search. Shapes: see `cache`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol, runtime_checkable

import torch
from torch import Tensor

from docfuse.models.native.cache import Cache
from docfuse.models.native.engine import Engine, flatten
from docfuse.models.native.kernels.attention import Sight
from docfuse.models.native.kernels.linear import Linear
from docfuse.models.native.sentence_positions import SentencePositions
from docfuse.models.scorer import Prediction, Prompt
from docfuse.subwords.vocabulary import Symbols


class Reader(Protocol):
    """How a scorer turns prompts into its model's inputs."""

    context: int
    symbols: Symbols
    first_token: int

    def prefix(self, prompt: Prompt) -> list[int]: ...


class Encoder(Protocol):
    def encode(self, sources: Sequence[Sequence[int]]) -> Tensor:
        """See `Engine.encode`."""


@runtime_checkable
class SourceReader(Protocol):
    """A reader whose model also attends to a source. See `LanguageScorer.encoded`."""

    def encoded(self, engine: Encoder, prompts: Sequence[Prompt]) -> tuple[Tensor, list[int]]: ...


class Decoder(Protocol):
    """The part of `Engine` that an LM needs."""

    device: torch.device
    output: Linear

    def caches(self) -> tuple[Cache, Cache | None]: ...

    def decode(
        self, tokens: Tensor, slots: Tensor, past: Sight, source: Sight | None, caches: tuple[Cache, Cache | None]
    ) -> Tensor: ...


class TransformerDecoding:
    """Keeps, for each row, the cache slots of its target so far and of its source."""

    def __init__(self, reader: Reader, engine: Decoder) -> None:
        self.reader, self.engine, self.symbols = reader, engine, reader.symbols
        self._caches = engine.caches()
        self._decode: Callable[..., Tensor] = engine.decode
        self._past = Sight.of_runs(torch.zeros(0, device=engine.device), [])
        self._source = self._past if self._caches[1] else None

    def step(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Prediction:
        return Prediction(self._hidden(rows, tokens, prompts), self.engine.output.over, self.engine.output)

    def _hidden(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Tensor:
        """Do the work of `Decoding.step`, and return the hidden states [N, D]."""
        past, self._source = self._past.select(rows), self._source and self._source.select(rows)
        # A model that reads no context starts afresh whenever a row ends one sentence of a window.
        if not self.reader.context:
            ended = tokens == self.symbols.eos
            past = Sight(past.slots, past.lengths.masked_fill(ended, 0))
            tokens = tokens.masked_fill(ended, self.reader.first_token)
        prefixes = [self.reader.prefix(prompt) for prompt in prompts]
        slots = self._caches[0].take(len(rows) + sum(map(len, prefixes)), past)
        self._past = past.extended(slots[: len(rows)])
        if not prompts:
            return self._decode(tokens, slots, self._past, self._source, self._caches)

        # The new prompts' contexts run in the same pass, with one row for each token. Only each prompt's last row is
        # kept.
        context, owners, positions = flatten(prefixes, tokens.device)
        begun = Sight.of_runs(slots[len(rows) :], list(map(len, prefixes)))
        past = self._past.then(Sight(begun.slots[owners], positions + 1))
        source = self._source and self._source.then(self._read_sources(prompts).select(owners))
        hidden = self._decode(torch.cat([tokens, context]), slots, past, source, self._caches)
        kept = torch.cat([torch.arange(len(rows), device=rows.device), len(rows) + begun.lengths.cumsum(0) - 1])
        self._past, self._source = past.select(kept), source and source.select(kept)
        return hidden[kept]

    def _read_sources(self, prompts: Sequence[Prompt]) -> Sight:
        """Encode the prompts' sources into the source cache, and return their slots."""
        cache = self._caches[1]
        assert self._source and cache and isinstance(self.reader, SourceReader) and isinstance(self.engine, Engine)
        encoded, lengths = self.reader.encoded(self.engine, prompts)
        slots = cache.take(len(encoded), self._source)
        self.engine.remember(encoded, slots, cache.stores)
        return Sight.of_runs(slots, lengths)


class WindowDecoding(TransformerDecoding):
    """The state of a document TM, which translates a window of several sentences.

    Search ends every sentence with the end symbol, but the model ends all except the last with its separator. So the
    two symbols trade places until a row reaches its last sentence.
    """

    def __init__(self, reader: Reader, engine: Engine) -> None:
        super().__init__(reader, engine)
        self._separators_due = torch.zeros(0, dtype=torch.long, device=engine.device)  # [N]
        self._engine, self._sentences = engine, engine.network.sentence_positions
        self._places = self._separators_due.new_zeros(0, 2)  # [N, 2]: see `SentencePositions`

    def step(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Prediction:
        ended = tokens == self.symbols.eos
        begun = rows.new_tensor([prompt.sentences - 1 for prompt in prompts])
        self._separators_due = torch.cat([self._separators_due[rows] - ended.long(), begun])
        tokens = tokens.masked_fill(ended, self.symbols.separator)
        if self._sentences:
            self._decode = partial(self._engine.decode, places=self._advance(self._sentences, rows, tokens, prompts))
        hidden = self._hidden(rows, tokens, prompts)
        ends = self.symbols.eos, self.symbols.separator
        return Swapped(hidden, self.engine.output.over, self._separators_due > 0, ends)

    def _advance(self, sentences: SentencePositions, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Tensor:
        """Return the place of every token that this step reads, and note that of each row's last."""
        places = self._places = sentences.after(self._places[rows], tokens)
        if not prompts:
            return places
        context, owners, offsets = flatten([self.reader.prefix(prompt) for prompt in prompts], tokens.device)
        begun = sentences.flat_places(context, owners, offsets, is_target=True)
        self._places = torch.cat([places, begun[owners.bincount().cumsum(0) - 1]])
        return torch.cat([places, begun])


class Swapped(Prediction):
    """A prediction in which the logits of the two symbols `ends` trade places, for the rows where `swap` is true."""

    def __init__(self, hidden: Tensor, layer: Callable[[Tensor], Tensor], swap: Tensor, ends: tuple[int, int]) -> None:
        self._swapped, self._swap = partial(_swapped_logits, layer, ends), swap
        super().__init__(hidden, partial(self._swapped, swap))

    def output_layer_of(self, rows: Tensor) -> Callable[[Tensor], Tensor]:
        return partial(self._swapped, self._swap[rows])


def _swapped_logits(layer: Callable[[Tensor], Tensor], ends: tuple[int, int], swap: Tensor, hidden: Tensor) -> Tensor:
    logits = layer(hidden)
    first, second = (logits[..., end] for end in ends)  # a list as the index would be copied from the host
    logits[..., ends[0]], logits[..., ends[1]] = torch.where(swap, second, first), torch.where(swap, first, second)
    return logits
