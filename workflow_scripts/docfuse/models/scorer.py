"""The protocols through which search sees a model. Shapes: see `models.native.cache`.

To search, the end symbol ends a *sentence*. A document TM may translate several sentences in one go. Its scorer then
presents the separator as the end symbol, so that one probability is fused at every sentence end.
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
    """The source sentences: any earlier ones that are context, then the sentence to translate."""
    context: tuple[Ids, ...] = ()
    """Earlier target sentences, oldest first."""
    sentences: int = 1
    """How many of the last source sentences to translate: the whole window under 'last sentence' search."""
    variant: int = 0
    """The index of the scales that apply, when several points of a grid are decoded in one batch."""
    following: Ids = ()
    """The next source sentence."""
    required: tuple[tuple[Ids, ...], ...] = ()
    """For a constrained search: the phrases that the translation must hold, each in any one of its spellings."""


class Prediction:
    """A scorer's prediction of the next subword. The output layer runs only when logits are asked for."""

    def __init__(self, hidden: Tensor, output_layer: Callable[[Tensor], Tensor], linear: Linear | None = None) -> None:
        self.hidden = hidden  # [N, D] from a step, [G, T, D] from forcing
        self.output_layer = output_layer
        # Set if the output layer is just this linear layer. Search can then join several models' layers into one
        # product.
        self.linear = linear

    @cached_property
    def logits(self) -> Tensor:
        """The unnormalised scores [..., V]."""
        return self.output_layer(self.hidden)

    @cached_property
    def log_probs(self) -> Tensor:
        return self.logits.log_softmax(dim=-1)

    def output_layer_of(self, rows: Tensor) -> Callable[[Tensor], Tensor]:
        """Return the output layer that applies to the states `hidden[rows]`."""
        return self.output_layer


class Decoding(Protocol):
    """A scorer's state during one search."""

    def step(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Prediction:
        """Extend each of the last step's `rows` [N] by its token, begin one new row for each prompt, and predict.

        The predictions come in that order. `rows` may repeat a row, and a row that it leaves out is dropped.
        """


class Scorer(Protocol):
    """A model as search sees it: something that predicts the next subword."""

    kind: str
    """`model` for a model used as it is, or else how it was derived: `no-context`, `zero` or `cache`."""
    context: int
    """How many earlier sentences the model reads."""
    width: int
    """The size of the model's hidden states."""
    cache_bytes: int
    """The bytes of cache that one token takes in fp32, from which the batch size is chosen."""
    refills: bool
    """True if new sentences can join a search that is already running."""

    def view(self, prompt: Prompt) -> Prompt:
        """Return the prompt without the parts that this scorer ignores."""

    def start(self, precision: str) -> Decoding:
        """Return the state of a new search, which has no rows yet."""

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        """Predict each subword of the given targets, and then the end symbol. The result is differentiable."""


class Text(NamedTuple):
    """What an LM of another vocabulary scores: a line, or the start of one, after some lines of context."""

    owner: Hashable
    """The search that the text belongs to. Texts of one owner share the LM's cache."""
    context: tuple[str, ...]
    words: str
    is_whole: bool
    """True if the line is finished, so that its end is scored too."""


class TextReader(Protocol):
    """A text scorer's state during one search."""

    def log_probs(self, texts: Sequence[Text]) -> list[float]:
        """Return the log-probability of each text's words after its context."""

    def keep(self, owners: Collection[Hashable]) -> None:
        """Free what is cached for all other owners, whose texts will not be continued."""


@runtime_checkable
class TextScorer(Scorer, Protocol):
    """An LM that can also score text, and so be fused with a TM of another vocabulary."""

    def reader(self, precision: str) -> TextReader:
        """Return the state of a new search over texts."""


def pad(sequences: Sequence[Sequence[int]], value: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return the right-padded ids [G, T], and a mask [G, T] that is false for padding."""
    width = max(map(len, sequences))
    ids = torch.tensor([[*row, *[value] * (width - len(row))] for row in sequences], dtype=torch.long)
    real = torch.arange(width) < torch.tensor([len(row) for row in sequences])[:, None]
    return ids.to(device), real.to(device)
