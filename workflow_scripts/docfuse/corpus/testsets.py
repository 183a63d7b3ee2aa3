"""Test sets inside: passages, one JSON object a line. A passage is a document or a challenge item."""

import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from docfuse.corpus.documents import Document
from docfuse.files import atomic_text


@dataclass(frozen=True)
class Passage:
    source: list[str]
    """The sentences that are scored."""
    reference: list[str]
    source_context: list[str] = field(default_factory=list)
    """Sentences before them, which a system may translate but is not scored on."""
    reference_context: list[str] = field(default_factory=list)
    """Their references, where the set has them."""
    wrong: list[str] = field(default_factory=list)
    """Corrupted versions of a challenge item's reference."""
    labels: dict[str, str] = field(default_factory=dict)
    """What contrastive accuracy is broken down by."""
    origin: str | None = None
    """The document that an item was cut from, so that items of one document are resampled together."""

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


def shuffle_context(passages: Sequence[Passage], seed: int) -> list[Passage]:
    """Give every item the context of another one, by moving contexts along one random cycle."""
    order = random.Random(seed).sample(range(len(passages)), len(passages))
    donors = {taker: passages[donor] for taker, donor in zip(order, order[1:] + order[:1], strict=True)}
    return [
        replace(item, source_context=donors[i].source_context, reference_context=donors[i].reference_context)
        for i, item in enumerate(passages)
    ]
