"""Training examples in fairseq's memory-mapped format, written straight from ids."""

import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from docfuse.corpus.documents import Document, windows
from docfuse.files import write_text
from docfuse.subwords.vocabulary import Vocabulary, join

Example = Sequence[Sequence[int]]
"""The ids of source and target, or of a language model's text alone."""

SUMMARY = "summary.json"  # the numbers of examples, and a checksum of the folder
_INT32 = 4  # fairseq's code for the type


def examples(
    documents: Iterable[Document], vocabulary: Vocabulary, sides: Sequence[int], context: int, limit: int
) -> Iterator[Example]:
    """One example a sentence, with its context (section 6.2). Context that exceeds `limit` ids goes, oldest first."""
    symbols = vocabulary.symbols
    # An LM ends every sentence with one symbol, so that its probability can be fused with the TM's.
    between = symbols.separator if len(sides) == 2 else symbols.eos
    for document in documents:
        encoded = [[vocabulary.encode(segment[side]) for side in sides] for segment in document]
        for window in windows(encoded, context):
            for start in range(len(window)):
                example = [join(side, between, symbols.eos) for side in zip(*window[start:], strict=True)]
                if max(map(len, example)) <= limit:
                    break
            yield example


def write_split(folder: Path, split: str, rows: Iterable[Example], sides: int) -> int:
    """Write `train` or `valid`, and return the number of examples."""
    names = [split] if sides == 1 else [f"{split}.src-tgt.src", f"{split}.src-tgt.tgt"]
    lengths = [array("i") for _ in names]
    with ExitStack() as stack:
        streams = [stack.enter_context((folder / f"{name}.bin").open("wb")) for name in names]
        for row in rows:
            for ids, stream, sizes in zip(row, streams, lengths, strict=True):
                stream.write(struct.pack(f"<{len(ids)}i", *ids))
                sizes.append(len(ids))
    for name, sizes in zip(names, lengths, strict=True):
        counts = np.asarray(sizes, dtype="<i4")
        pointers = (np.cumsum(counts, dtype="<i8") - counts) * counts.itemsize
        with (folder / f"{name}.idx").open("wb") as index:
            index.write(b"MMIDIDX\x00\x00" + struct.pack("<QBQ", 1, _INT32, len(counts)))
            index.write(counts.data)
            index.write(pointers.data)
    return len(lengths[0])


def write_dictionaries(folder: Path, size: int) -> None:
    """fairseq needs only the size, so entries are named by id; it adds the first four itself."""
    for name in ("dict.txt", "dict.src.txt", "dict.tgt.txt"):
        write_text(folder / name, "".join(f"{index} 1\n" for index in range(4, size)))
