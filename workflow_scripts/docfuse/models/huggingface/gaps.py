"""What a masked LM's network is asked: the scores of given subwords in the gaps of some texts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from docfuse.models.scorer import Ids

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class Masked(NamedTuple):
    ids: Ids
    gaps: tuple[int, ...]
    """The positions that are masked."""


class Pick(NamedTuple):
    """One subword in one gap."""

    gap: int
    """Gaps are counted through the whole batch."""
    subword: int
    is_normalised: bool
    """False if the score is compared only with others of this gap, so that its logit will do."""


class Filler(Protocol):
    """A masked LM's network, with its tokenizer."""

    tokenizer: "Tokenizer"
    mask: int
    positions: int

    def scores(self, batch: Sequence[Masked], picks: Sequence[Pick]) -> list[float]:
        """Return each pick's log-probability. Those of a gap that are not normalised may all be off by one amount."""
