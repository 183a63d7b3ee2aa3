"""Mixes authentic and synthetic data in equal parts, and makes pseudo-documents (the paper's Section 5)."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Literal

from docfuse.corpus.documents import Document, as_sentences, count_sentences, first_sentences, load_documents
from docfuse.corpus.shuffling import shuffled_lines

Shape = Literal["sentences", "documents", "pseudo-documents"]
_MOST_LENGTHS = 1_000_000


def pseudo_documents(
    corpus: Path, lengths: Iterable[int], seed: tuple[int, int], workspace: Path
) -> Iterator[Document]:
    """Shuffle the corpus's sentence pairs, and cut them into documents of the given lengths."""
    with closing(shuffled_lines(corpus, seed, workspace)) as lines:
        for length in lengths:
            document = [tuple(line.decode().removesuffix("\n").split("\t")[1:]) for line in islice(lines, length)]
            if not document:
                return
            yield document


def mix(
    authentic: Path, authentic_as: Shape, synthetic: Path, synthetic_as: Shape, seed: int, workspace: Path
) -> Iterator[Document]:
    """Yield both corpora, with the smaller one oversampled to as many sentences as the larger."""
    # Pseudo-documents take the real documents' lengths, so that short contexts are as common in both parts.
    lengths = cycle(map(len, islice(load_documents(synthetic), _MOST_LENGTHS)))
    sentences = max(count_sentences(authentic), count_sentences(synthetic))

    def read(corpus: Path, shape: Shape, copy: int) -> Iterator[Document]:
        if shape == "pseudo-documents":
            return pseudo_documents(corpus, lengths, (seed, copy), workspace)  # a new order for each copy
        return as_sentences(load_documents(corpus)) if shape == "sentences" else load_documents(corpus)

    for corpus, shape in ((authentic, authentic_as), (synthetic, synthetic_as)):
        copies = (read(corpus, shape, copy) for copy in range(math.ceil(sentences / count_sentences(corpus))))
        yield from first_sentences(chain.from_iterable(copies), sentences)
