"""Positions that begin anew in each sentence of a document TM's window. Shapes: see `cache`.

With ordinary positions, where a sentence begins depends on the lengths of those before it, which differ between the
source and the target. A TM with little data then fails to find the source words that it is translating.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from docfuse.models.manifest import Sentences


class SentencePositions(nn.Module):
    """A token's *place* is its sentence's number in the window, and its position in that sentence."""

    def __init__(self, sentences: Sentences, width: int) -> None:
        super().__init__()
        self.separator, self.weight = sentences.separator, nn.Parameter(torch.randn(sentences.later, width))

    def forward(self, numbers: Tensor) -> Tensor:
        """Return the vector that marks each sentence. The first has none, so alone it is read as by a sentence TM."""
        return functional.embedding(numbers.clamp(max=len(self.weight)), functional.pad(self.weight, (0, 0, 1, 0)))

    def places(self, tokens: Tensor, is_target: bool) -> Tensor:
        """Return the places [G, T, 2] of whole windows.

        In the source a separator ends its sentence. In the decoder's input it stands for the next one's start symbol.
        """
        opens, offsets = tokens == self.separator, torch.arange(tokens.size(1), device=tokens.device)
        opens = opens if is_target else functional.pad(opens, (1, 0))[:, :-1]
        return torch.stack([opens.cumsum(dim=1), offsets - (offsets * opens).cummax(dim=1).values], dim=-1)

    def flat_places(self, tokens: Tensor, owners: Tensor, offsets: Tensor, is_target: bool) -> Tensor:
        """The same [N, 2] for the results of `engine.flatten`."""
        padded = tokens.new_zeros(int(owners[-1]) + 1, int(offsets.max()) + 1).index_put_((owners, offsets), tokens)
        return self.places(padded, is_target)[owners, offsets]

    def after(self, places: Tensor, tokens: Tensor) -> Tensor:
        """Return the places [N, 2] of target tokens that follow these places."""
        opens = tokens == self.separator
        return torch.stack([places[:, 0] + opens, (places[:, 1] + 1) * ~opens], dim=-1)
