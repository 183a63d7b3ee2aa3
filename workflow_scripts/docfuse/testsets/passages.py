"""The workflow's own form of a test set: one passage a line, as JSON. A passage is a document or a challenge item."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import Literal

from docfuse.corpus.documents import Document
from docfuse.errors import UserError
from docfuse.files import atomic_text
from docfuse.formats.plumbing.text import read_lines, tidy

Condition = Literal["true", "shuffled", "fixed", "none"]
CONTROL_CONTEXT = 3
"""How many sentences of another place in the test set a system with `shuffle_context` gets as its context."""


@dataclass(frozen=True)
class Passage:
    source: list[str]
    """The sentences that are scored."""
    reference: list[str]
    source_context: list[str] = field(default_factory=list)
    """The source sentences before the scored ones. A system may translate them, but is not scored on them."""
    reference_context: list[str] = field(default_factory=list)
    """The references of the context, if the set has them."""
    wrong: list[str] = field(default_factory=list)
    """Corrupted versions of a challenge item's reference."""
    labels: dict[str, str] = field(default_factory=dict)
    """The categories by which contrastive accuracy is broken down."""
    origin: str | None = None
    """The document that an item was cut from, so that items of one document are resampled together."""
    expected: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    """A targeted item's translation must hold one of the `expected` words, and none of the `forbidden` ones."""
    following: list[str] = field(default_factory=list)
    """The source sentences that follow an item."""
    terms: dict[str, str] = field(default_factory=dict)
    """An item's own glossary."""

    @classmethod
    def of(cls, document: Document) -> "Passage":
        return cls([segment[0] for segment in document], [segment[-1] for segment in document])

    @property
    def document(self) -> Document:
        return list(zip(self.source, self.reference, strict=True))


def write_passages(path: Path, passages: Iterable[Passage]) -> None:
    with atomic_text(path) as stream:
        stream.writelines(json.dumps(asdict(passage), ensure_ascii=False) + "\n" for passage in passages)


def load_passages(path: Path) -> list[Passage]:
    with path.open("rb") as stream:
        return [Passage(**json.loads(line)) for line in stream]


def read_translation(path: Path, passages: Sequence[Passage], encoding: str = "utf-8") -> list[str]:
    """Read a translation of the passages, and tidy it as the references were.

    An outside translation may have a blank line after each document.
    """
    lengths = [len(passage.source) for passage in passages]
    lines = [tidy(line, Counter()) for line in read_lines(path, encoding)]
    gaps = {end + number for number, end in enumerate(accumulate(lengths))}
    reached = [lines[gap] for gap in gaps if gap < len(lines)]
    if reached and not any(reached):
        lines = [line for number, line in enumerate(lines) if number not in gaps]
    if len(lines) != sum(lengths):
        raise UserError(f"{path} has {len(lines)} translations for {sum(lengths)} sentences; give one line for each")
    return lines


def shuffle_context(passages: Sequence[Passage], seed: int) -> list[Passage]:
    """Give every item the context of another one, by moving contexts along one random cycle."""
    order = random.Random(seed).sample(range(len(passages)), len(passages))
    donors = {taker: passages[donor] for taker, donor in zip(order, order[1:] + order[:1], strict=True)}
    return [_in_context_of(donors[number], item) for number, item in enumerate(passages)]


def _in_context_of(donor: Passage, item: Passage) -> Passage:
    around = {name: getattr(donor, name) for name in ("source_context", "reference_context", "following")}
    return replace(item, **around)


def as_items(passages: Iterable[Passage], context: int, first: int = 1) -> Iterator[Passage]:
    """Make an item of each sentence of a document, with up to `context` sentences before it.

    By default a document's first sentence is left out, as it has no context. A challenge item stays as it is.
    """
    for number, passage in enumerate(passages):
        if len(passage.source) == 1 and (passage.source_context or not first):
            yield passage
            continue
        for place in range(first, len(passage.source)):
            own, before = slice(place, place + 1), slice(max(0, place - context), place)
            sides = (side[part] for part in (own, before) for side in (passage.source, passage.reference))
            source, reference, source_context, reference_context = sides
            following = passage.source[place + 1 : place + 2]
            yield Passage(
                source, reference, source_context, reference_context, origin=f"document {number}", following=following
            )


def under_condition(items: Sequence[Passage], condition: Condition) -> list[Passage]:
    """Give the items their true context, another item's, the same one for all, or none (Li et al. 2020)."""
    if condition in ("true", "shuffled"):
        return list(items) if condition == "true" else shuffle_context(items, seed=1)
    donor = max(items, key=lambda item: len(item.source_context)) if condition == "fixed" else Passage([], [])
    return [_in_context_of(donor, item) for item in items]
