r"""Tokens that join punctuation to a line break, such as ".\n" in Llama 3 and Qwen, where they end most lines.

No translation holds one. Each counts as its *stem* (here "."), followed by the end of the line. So the stem gets the
summed probability of both, and the share that came from the joined tokens goes to the end symbol at the next step. A
whole line's probability is then the sum over the ways to write its end.

A token's *gain* is the log of the factor by which its probability has grown. It is 0 for a token that is no stem.
"""

import re
from typing import Any

import torch
from torch import Tensor

from docfuse.models.foreign_ids import NEVER
from docfuse.models.scorer import Ids
from docfuse.subwords.foreign import OFFSET
from docfuse.subwords.vocabulary import Vocabulary

_JOINED = re.compile("([^\nĊ]*)([\nĊ]+)")  # Ċ is byte-level BPE's line break


def log_odds(gain: Tensor) -> Tensor:
    """Return the log of the joined tokens' probability over that of their stem alone."""
    return gain + (-(-gain).expm1()).log()


class LineEnds:
    """One vocabulary's joined tokens. Shapes: J joined tokens, S stems."""

    def __init__(self, vocabulary: Vocabulary, tokenizer: Any, line_break: int | None, device: torch.device) -> None:
        ids, self._eos = tokenizer.get_vocab(), vocabulary.symbols.eos
        matches = {OFFSET + n: match for piece, n in ids.items() if (match := _JOINED.fullmatch(piece))}
        stems = {n: OFFSET + ids[match[1]] for n, match in matches.items() if match[1] in ids}
        stems = {n: stem for n, stem in sorted(stems.items()) if vocabulary.decode([stem]).strip()}
        self._with_one_break = {stem: n for n, stem in stems.items() if len(matches[n][2]) == 1}
        self.exist = bool(stems)
        # Where ".\n\n" ends a line, so must "\n\n".
        breaks = {n for n, match in matches.items() if self.exist and not match[1]}
        breaks |= set() if line_break is None else {line_break}
        self.breaks = torch.tensor(sorted(breaks), dtype=torch.long, device=device)
        """The tokens that are only line breaks."""
        self.joined = torch.tensor(list(stems), dtype=torch.long, device=device)  # [J]
        self.stems = torch.tensor(list(stems.values()), dtype=torch.long, device=device)  # [J]
        self._distinct, self._places = self.stems.unique(return_inverse=True)  # [S], [J]

    def as_written(self, tokens: Ids) -> list[int]:
        """Return the tokens with each stem and end symbol joined, as the tokenizer would write them."""
        written: list[int] = []
        for token in tokens:
            if token == self._eos and written and written[-1] in self._with_one_break:
                written[-1] = self._with_one_break[written[-1]]
            else:
                written.append(token)
        return written

    def merged(self, logits: Tensor, gain: Tensor | None) -> Tensor:
        """Turn the LM's logits [..., V] into ours, in place. `gain` [...] is that of the token just read."""
        end = torch.logaddexp(logits[..., self._eos], logits[..., self.breaks].logsumexp(dim=-1))
        if gain is not None:
            normaliser = logits.logsumexp(dim=-1, keepdim=True)
            end = torch.logaddexp(end, normaliser[..., 0] + log_odds(gain))
            own, joined = ((logits[..., ids] - normaliser).double().exp() for ids in (self._distinct, self.joined))
            logits[..., self._distinct] = own.index_add(-1, self._places, joined).log().float() + normaliser
            logits[..., self.joined] = NEVER
        logits[..., self.breaks] = NEVER
        logits[..., self._eos] = end
        return logits
