"""What a translator is asked for, and what it answers. Importing this needs no torch."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from docfuse.testsets.passages import Passage

if TYPE_CHECKING:
    from docfuse.search.documents import Found

_CHUNK_SENTENCES = 5000  # are read at a time, so that memory stays flat
_CHUNK_BATCHES = 8  # and at least this many batches, since sentences are grouped by length within a chunk
_LONG_CHUNK = 25  # times as many are read if documents are long, since whole ones fill a batch at less cost than parts


@dataclass(frozen=True)
class Request:
    """A document to translate."""

    source: Sequence[str]
    context: int = 0
    """How many of its first sentences are only context, and are left out of the result."""
    variant: int = 0
    """Which of a grid search's points it is translated with."""
    given: Sequence[str | tuple[int, ...]] = ()
    """The translations of the context sentences, as text or subword ids, where they are known."""
    reference: Sequence[str] = ()
    """The reference of every sentence, for the strategy `reference`."""
    following: Sequence[str] = ()
    """The source sentences that come after the document's last one."""
    fixed: Mapping[int, str] = field(default_factory=dict)
    """Translations that are used as they are, by their index in `source`. Later sentences read them."""
    settled: Mapping[str, str] = field(default_factory=dict)
    """What holds for the whole document, by the user's choice or by its earlier parts, such as its form of address."""
    terms: Mapping[str, str] = field(default_factory=dict)
    """A glossary for this document alone. Its terms take the place of the system's."""
    drafts: Sequence[str] = ()
    """For a method that `takes_drafts`: the draft of every sentence, in place of the TM's own."""

    @classmethod
    def of(cls, passage: Passage, variant: int = 0) -> "Request":
        context = passage.source_context
        reference = [*[""] * len(context), *passage.reference_context, *passage.reference]
        source = [*context, *passage.source]
        return cls(source, len(context), variant, reference=reference[-len(source) :], following=passage.following)


@dataclass(frozen=True)
class Tentative(Request):
    """A request that may rest on a guess. Its cuts and progress go to its sender, who knows whether they count."""

    cuts: Counter[str] = field(default_factory=Counter)
    searched: list[int] = field(default_factory=list)
    """What the translator's `progress` would have been told."""


@dataclass(frozen=True)
class Translation:
    """The translation of one sentence."""

    text: str
    searches: Sequence["Found"] = ()
    """The beam searches that wrote it. A method that rewrites what the search found gives none."""
    settles: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    """What it adds to `Request.settled` for the rest of its document."""
    warnings: Sequence[str] = field(default=(), kw_only=True)
    """What the user must hear about this sentence, such as a glossary's term that could not be used."""

    def as_context(self) -> str | tuple[int, ...]:
        """The very subwords that the search wrote, if any: encoding the text again could cut it otherwise."""
        return tuple(index for part in self.searches for index in part.target) or self.text

    def changed(self) -> dict[str, Any] | None:
        """What context changed in the sentence and why, as JSON, if its method records that and anything changed."""
        return None


def chunks(requests: Iterable[Request], documents: int = 1, batch: int = 1) -> Iterator[list[Request]]:
    """Group documents to be read together. `batch` is how many sentences are searched at once.

    Where documents are long, as films are, a chunk grows until it has `documents` of them, to fill a batch.
    """
    chunk: list[Request] = []
    sentences, usual = 0, max(_CHUNK_SENTENCES, _CHUNK_BATCHES * batch)
    for request in requests:
        chunk.append(request)
        sentences += max(1, len(request.source))
        if sentences >= (usual if len(chunk) >= documents else max(usual, _LONG_CHUNK * _CHUNK_SENTENCES)):
            yield chunk
            chunk, sentences = [], 0
    if chunk:
        yield chunk
