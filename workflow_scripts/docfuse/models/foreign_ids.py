"""Reorders another toolkit's weights to match our ids. `subwords.foreign` explains the numbering."""

import torch
from torch import Tensor
from torch.nn import functional

from docfuse.subwords.foreign import OFFSET
from docfuse.subwords.vocabulary import Vocabulary

NEVER = -1e4
"""The logit of an id that the model lacks. It is finite, so that any scale may multiply it."""


def their_ids(vocabulary: Vocabulary) -> Tensor:
    """Return the other toolkit's id [V] for each of our ids, and 0 for our symbols that it lacks."""
    assert vocabulary.table.foreign
    ids = (torch.arange(len(vocabulary)) - OFFSET).clamp(min=0)
    ids[vocabulary.symbols.eos] = vocabulary.table.foreign.end
    return ids


def reordered(rows: Tensor, vocabulary: Vocabulary) -> Tensor:
    """Return the rows of an embedding or output matrix in the order of our ids."""
    padded = functional.pad(rows, (0, 0, 0, max(0, len(vocabulary) - OFFSET - len(rows))))
    return padded[their_ids(vocabulary).to(rows.device)]


def output_bias(bias: Tensor, vocabulary: Vocabulary) -> Tensor:
    """Return the output bias [V] in the order of our ids.

    `reordered` repeats some rows, such as the end symbol's. The copies get the bias NEVER, so that each of the model's
    outputs counts exactly once in a softmax.
    """
    assert vocabulary.table.foreign
    ours = functional.pad(bias.float(), (OFFSET, len(vocabulary) - OFFSET - len(bias)), value=NEVER)
    ours[vocabulary.symbols.eos] = bias[vocabulary.table.foreign.end]
    ours[vocabulary.table.foreign.end + OFFSET] = NEVER
    return ours
