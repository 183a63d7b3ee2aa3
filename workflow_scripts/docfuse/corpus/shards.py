"""Divides work into shards. A shard always ends between documents."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from pathlib import Path
from typing import IO, Protocol, TypeVar

from pydantic import NonNegativeInt, PositiveInt

from docfuse.corpus.documents import Document, parse_documents
from docfuse.records import Record


class _HasSource(Protocol):
    @property
    def source(self) -> Sequence[str]: ...


P = TypeVar("P", bound=_HasSource)


class Shard(Record):
    index: NonNegativeInt = 0
    count: PositiveInt = 1

    @classmethod
    def all(cls, count: int) -> list["Shard"]:
        return [cls(index=index, count=count) for index in range(count)]

    def __str__(self) -> str:
        return f"{self.index + 1}of{self.count}"

    def share(self, sizes: Iterable[int]) -> list[int]:
        """The indices of this shard's documents. They are consecutive, and each shard gets about as many sentences."""
        *starts, total = accumulate(sizes, initial=0)
        return [index for index, start in enumerate(starts) if start * self.count // total == self.index]

    def passages(self, passages: Sequence[P]) -> list[P]:
        """This shard's part of a test set."""
        return [passages[index] for index in self.share(len(passage.source) for passage in passages)]

    def documents(self, corpus: Path, max_sentences: int | None = None) -> Iterator[Document]:
        """This shard's part of a corpus, or of its first `max_sentences` sentences.

        The corpus is divided by bytes, so that a job need not parse the shards before its own.
        """
        with corpus.open("rb") as stream:
            size = sum(map(len, islice(stream, max_sentences))) if max_sentences else corpus.stat().st_size
            start, end = (min(size, _boundary(stream, size * n // self.count)) for n in (self.index, self.index + 1))
            stream.seek(start)
            yield from parse_documents(iter(lambda: stream.readline().decode() if stream.tell() < end else "", ""))


def _boundary(stream: IO[bytes], offset: int) -> int:
    """The byte offset at which the document of the first whole line after `offset` ends. An offset of 0 stays 0."""
    if offset == 0:
        return 0
    stream.seek(offset)
    stream.readline()
    number = stream.readline().split(b"\t", 1)[0] + b"\t"
    position = stream.tell()
    while stream.readline().startswith(number):
        position = stream.tell()
    return position
