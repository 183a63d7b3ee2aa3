"""The workflow's own corpus format: `document<TAB>source[<TAB>target]` rows, with documents numbered from 1."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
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


def count_words(sentence: str) -> int:
    """Count the words of a tidied sentence, in which single spaces separate the words."""
    return sentence.count(" ") + 1 if sentence else 0


def print_documents(documents: Iterable[Document], stream: TextIO) -> Size:
    size = Size()
    for document in documents:
        size.documents += 1
        size.sentences += len(document)
        number = f"{size.documents}\t"
        for segment in document:
            size.words += count_words(segment[-1])
            stream.write(number + "\t".join(segment) + "\n")
    return size


def write_documents(path: Path, documents: Iterable[Document]) -> Size:
    with atomic_text(path) as stream:
        return print_documents(documents, stream)


def parse_documents(lines: Iterable[str]) -> Iterator[Document]:
    rows = (line.removesuffix("\n").split("\t") for line in lines)
    for _, group in groupby(rows, key=itemgetter(0)):
        yield [tuple(row[1:]) for row in group]


def load_documents(path: Path) -> Iterator[Document]:
    with path.open(encoding="utf-8", newline="\n") as stream:
        yield from parse_documents(stream)


def count_sentences(path: Path) -> int:
    with path.open("rb") as stream:
        return sum(block.count(b"\n") for block in iter(lambda: stream.read(1 << 20), b""))


def as_sentences(documents: Iterable[Document]) -> Iterator[Document]:
    """Make each sentence a document of its own."""
    return ([segment] for document in documents for segment in document)


def first_sentences(documents: Iterable[Document], limit: int) -> Iterator[Document]:
    """Yield documents until they hold `limit` sentences. The last one is cut short if necessary."""
    for document in documents:
        if limit <= 0:
            return
        yield document[:limit]
        limit -= len(document)


def windows(sentences: Sequence[T], context: int) -> Iterator[Sequence[T]]:
    """Yield each sentence with up to `context` sentences before it. The first have fewer (the paper's footnote 1)."""
    return (sentences[max(0, end - context) : end + 1] for end in range(len(sentences)))


def sample(items: Iterable[T], size: int, seed: int) -> list[T]:
    """Draw a seeded sample and return it in the original order. At most `size` items are in memory at a time."""
    rng = random.Random(seed)
    kept: list[tuple[int, T]] = []
    for index, item in enumerate(items):
        if index < size:
            kept.append((index, item))
        elif (slot := rng.randrange(index + 1)) < size:
            kept[slot] = (index, item)
    return [item for _, item in sorted(kept, key=lambda pair: pair[0])]
