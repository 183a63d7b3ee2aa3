"""The one corpus format inside: `document<TAB>source[<TAB>target]` rows, documents numbered from 1."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TextIO, TypeVar

from docfuse.files import atomic_text

Segment = tuple[str, ...]
"""One sentence in each language: (source, target), or (text,) in a monolingual corpus."""
Document = list[Segment]
T = TypeVar("T")


@dataclass
class Size:
    documents: int = 0
    sentences: int = 0
    words: int = 0  # of the target side


def print_documents(documents: Iterable[Document], stream: TextIO) -> Size:
    size = Size()
    for document in documents:
        size.documents += 1
        size.sentences += len(document)
        for segment in document:
            size.words += len(segment[-1].split())
            stream.write("\t".join((str(size.documents), *segment)) + "\n")
    return size


def write_documents(path: Path, documents: Iterable[Document]) -> Size:
    with atomic_text(path) as stream:
        return print_documents(documents, stream)


def load_documents(path: Path) -> Iterator[Document]:
    with path.open(encoding="utf-8", newline="\n") as stream:
        rows = (line.removesuffix("\n").split("\t") for line in stream)
        for _, group in groupby(rows, key=lambda row: row[0]):
            yield [tuple(row[1:]) for row in group]


def count_sentences(path: Path) -> int:
    with path.open("rb") as stream:
        return sum(1 for _ in stream)


def as_sentences(documents: Iterable[Document]) -> Iterator[Document]:
    """Forget the boundaries: each sentence becomes a document."""
    return ([segment] for document in documents for segment in document)


def first_sentences(documents: Iterable[Document], limit: int) -> Iterator[Document]:
    """The documents that hold the first `limit` sentences, the last one cut short."""
    for document in documents:
        if limit <= 0:
            return
        yield document[:limit]
        limit -= len(document)


def windows(sentences: Sequence[T], context: int) -> Iterator[Sequence[T]]:
    """Each sentence with up to `context` before it; a document starts with fewer (footnote 1)."""
    return (sentences[max(0, end - context) : end + 1] for end in range(len(sentences)))


def sample(items: Iterable[T], size: int, seed: int) -> list[T]:
    """A seeded sample in the original order, holding no more than `size` items at a time."""
    rng = random.Random(seed)
    kept: list[tuple[int, T]] = []
    for index, item in enumerate(items):
        if index < size:
            kept.append((index, item))
        elif (slot := rng.randrange(index + 1)) < size:
            kept[slot] = (index, item)
    return [item for _, item in sorted(kept, key=lambda pair: pair[0])]


def shard(documents: Iterable[Document], sentences: int, index: int, count: int) -> Iterator[Document]:
    """Shard `index` of `count`: consecutive whole documents, out of `sentences` sentences in all."""
    start = 0
    for document in documents:
        owner = start * count // sentences
        if owner > index:
            return
        if owner == index:
            yield document
        start += len(document)
