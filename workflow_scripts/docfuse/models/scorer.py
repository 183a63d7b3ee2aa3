"""The boundary between models and search. Shapes: see `cache`.

To search, the end symbol ends a *sentence*. A document TM may translate several in one go; its scorer
hides the separator behind that same symbol, so that one probability is fused at every sentence end.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

import torch
from torch import Tensor

from docfuse.models.native.kernels.linear import Linear

Ids = tuple[int, ...]
"""One sentence's subwords, without an end symbol."""


@dataclass(frozen=True)
class Prompt:
    """What is known before a translation begins. Each scorer takes the part that it can use."""

    source: tuple[Ids, ...]
    """The sentence to translate, after any source context."""
    context: tuple[Ids, ...] = ()
    """Earlier target sentences, oldest first."""
    sentences: int = 1
    """How many of the last source sentences to translate: the whole window under 'last sentence' search."""
    variant: int = 0
    """Which of a fusion rule's settings applies, when a grid is decoded in one batch."""
    following: Ids = ()
    """The next source sentence."""


class Prediction:
    """A scorer's view of the next subword. The output layer runs only when it is asked for."""

    def __init__(self, hidden: Tensor, output_layer: Callable[[Tensor], Tensor], linear: Linear | None = None) -> None:
        self.hidden = hidden  # [N, D] from a step, [G, T, D] from forcing
        self.output_layer = output_layer
        self.linear = linear  # the output layer again, if it is no more than this: search may then join several

    @cached_property
    def logits(self) -> Tensor:
        """[..., V], unnormalised."""
        return self.output_layer(self.hidden)

    @cached_property
    def log_probs(self) -> Tensor:
        return self.logits.log_softmax(dim=-1)

    def output_layer_of(self, rows: Tensor) -> Callable[[Tensor], Tensor]:
        """For the states `hidden[rows]`."""
        return self.output_layer


class Decoding(Protocol):
    """A scorer's state during one search."""

    def step(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Prediction:
        """Predict after each of the last step's `rows` [N] and its token, then at the start of each prompt.

        Rows may repeat, and those left out are dropped.
        """


class Scorer(Protocol):
    @property
    def kind(self) -> str:
        """`model` for a folder used as it is, or the name of the estimate."""

    @property
    def context(self) -> int:
        """How many earlier sentences it reads."""

    @property
    def width(self) -> int:
        """The size of its hidden states."""

    @property
    def cache_bytes(self) -> int:
        """What it keeps for each token, in fp32."""

    @property
    def refills(self) -> bool:
        """Whether a step may both extend rows and begin new ones."""

    def view(self, prompt: Prompt) -> Prompt:
        """The prompt without what this scorer ignores."""

    def start(self, precision: str) -> Decoding:
        """A state without rows."""

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        """Predict each subword of one target sentence, then its end, differentiably."""


class Text(NamedTuple):
    """A line, or its first words, after other lines."""

    owner: Hashable
    """Texts of one owner share the LM's cache."""
    context: tuple[str, ...]
    words: str
    is_whole: bool


class TextReader(Protocol):
    """A text scorer's state during one search."""

    def log_probs(self, texts: Sequence[Text]) -> list[float]: ...

    def keep(self, owners: Collection[Hashable]) -> None:
        """The others' texts will not be continued."""


@runtime_checkable
class TextScorer(Scorer, Protocol):
    """An LM that can also join a TM of another vocabulary."""

    @property
    def context_tokens(self) -> int: ...

    def reader(self, precision: str) -> TextReader: ...


def pad(sequences: Sequence[Sequence[int]], value: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Right-padded ids [G, T], and which of them are real."""
    width = max(map(len, sequences))
    ids = torch.tensor([[*row, *[value] * (width - len(row))] for row in sequences], dtype=torch.long)
    real = torch.arange(width) < torch.tensor([len(row) for row in sequences])[:, None]
    return ids.to(device), real.to(device)
