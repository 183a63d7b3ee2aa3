"""Groups any number of segments into blocks, so that memory stays flat and little is lost by an interruption."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from docfuse.translation.preparing import Prepared
from docfuse.translation.sentences import Sentence

# Blocks double in size from the first to the usual one. One whose documents are too few to fill a batch grows further,
# up to the most, since its documents are then cut into parts, and short parts repeat too much of each other's work.
FIRST, MOST = 64, 40_000
_PART = 64  # sentences


@dataclass
class Group:
    """The segments of one block. Its first document is the one that the group before ended with."""

    segments: list[Prepared] = field(default_factory=list)
    documents: list[list[Sentence]] = field(default_factory=lambda: [[]])
    settled: list[dict[str, str]] = field(default_factory=list)
    following: list[str] = field(default_factory=list)
    size: int = 0

    def add(self, prepared: Prepared) -> None:
        if prepared.segment.starts_document:
            self.documents.append([])
            self.settled.append(dict(prepared.segment.settled))
        self.segments.append(prepared)
        self.documents[-1] += prepared.sentences
        self.size += max(len(prepared.sentences), 1)

    def is_full(self, sentences: int, documents: int, is_waiting: Callable[[], bool] | None) -> bool:
        if self.size < sentences:
            return False
        has_enough = len(self.documents) > documents or self.size >= min(_PART * documents, MOST)
        return has_enough or bool(is_waiting and is_waiting())


def groups(
    segments: Iterable[Prepared], usual: int, documents: int, is_waiting: Callable[[], bool] | None = None
) -> Iterator[Group]:
    """`documents` is how many fill a batch.

    While `is_waiting` for input, a group ends with its document, and does not grow to fill a batch.
    """
    group, sentences = Group(), min(FIRST, usual)
    for prepared in segments:
        starts = prepared.segment.starts_document
        if group.is_full(sentences, documents, is_waiting):
            group.following = [] if starts else [each.source for each in prepared.sentences[:1]]
            yield group
            group, sentences = Group(), min(2 * sentences, usual)
        group.add(prepared)
        if starts and not prepared.sentences and is_waiting and is_waiting():
            yield group
            group = Group()
    if group.segments:
        yield group
