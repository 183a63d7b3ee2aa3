"""Weights that another toolkit numbered, in the order of our ids. See `subwords.foreign`."""

import torch
from torch import Tensor
from torch.nn import functional

from docfuse.subwords.foreign import OFFSET
from docfuse.subwords.vocabulary import Vocabulary

NEVER = -1e4
"""The logit of an id that the model lacks. It is finite, so that any scale may multiply it."""


def their_ids(vocabulary: Vocabulary) -> Tensor:
    """[V]: 0 for those of our symbols that they lack."""
    assert vocabulary.table.foreign
    ids = (torch.arange(len(vocabulary)) - OFFSET).clamp(min=0)
    ids[vocabulary.symbols.eos] = vocabulary.table.foreign.end
    return ids


def reordered(rows: Tensor, vocabulary: Vocabulary) -> Tensor:
    """An embedding or an output matrix."""
    padded = functional.pad(rows, (0, 0, 0, max(0, len(vocabulary) - OFFSET - len(rows))))
    return padded[their_ids(vocabulary).to(rows.device)]


def output_bias(bias: Tensor, vocabulary: Vocabulary) -> Tensor:
    """With it, each of their outputs counts exactly once in a softmax."""
    assert vocabulary.table.foreign
    ours = functional.pad(bias.float(), (OFFSET, len(vocabulary) - OFFSET - len(bias)), value=NEVER)
    ours[vocabulary.symbols.eos] = bias[vocabulary.table.foreign.end]
    ours[vocabulary.table.foreign.end + OFFSET] = NEVER
    return ours
