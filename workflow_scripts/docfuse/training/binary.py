"""Training examples in fairseq's memory-mapped format, written straight from ids."""

import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from pathlib import Path

import numpy as np

from docfuse.corpus.documents import Document
from docfuse.corpus.shuffling import deal
from docfuse.files import write_text
from docfuse.models.manifest import Window
from docfuse.subwords.packing import Packer

Example = Sequence[bytes]
"""The packed ids of source and target, or of a language model's text alone."""

SUMMARY = "summary.json"  # the numbers of examples and shards, and a checksum of them all
_TYPE_CODES = {"H": 8, "i": 4}  # fairseq's, for uint16 and int32
_BLOCK, _BLOCK_DOCUMENTS = 100_000, 2000  # examples or documents held at a time


def examples(
    documents: Iterable[Document],
    packer: Packer,
    sides: Sequence[int],
    context: int,
    limit: int,
    window: Window | None = None,
) -> Iterator[Example]:
    """Yield one example for each sentence, together with its `context` earlier sentences (section 6.2).

    If an example exceeds `limit` ids, its oldest sentences are dropped until it fits.
    """
    symbols, pack, room = packer.vocabulary.symbols, packer.sentence, limit * packer.id_bytes
    end = packer.ids([symbols.eos])
    # An LM ends every sentence with one symbol, so that its probability can be fused with the TM's.
    between = packer.ids([symbols.separator]) if len(sides) == 2 else end
    for document in documents:
        columns = [[pack(segment[side], side != sides[-1]) for segment in document] for side in sides]
        for last in range(len(document)):
            # Try the longest window first, and stop at the first that fits.
            for first in range(max(0, last - context), last + 1):
                parts = [column[first : last + 1] for column in columns]
                if window:
                    following = (columns[0][last + 1 : last + 2] or [b""]) * window.following
                    parts = [parts[0] + following, parts[1][-window.target - 1 :]]
                example = [between.join(part) + end for part in parts]
                if first == last or max(map(len, example)) <= room:
                    break
            yield example


def shard_folders(folder: Path, count: int) -> list[Path]:
    return [folder / str(number) for number in range(1, count + 1)]


def write_split(shards: Sequence[Path], split: str, rows: Iterable[Example], sides: int, packer: Packer) -> int:
    """Write `train` or `valid`, and return the number of examples.

    fairseq reads one shard at a time and shuffles only within it, so each example goes to a random one.
    """
    names = _names(split, sides)
    rng, remaining, total = np.random.default_rng(1), iter(rows), 0
    while block := list(islice(remaining, _BLOCK)):
        total += len(block)
        for shard, chosen in zip(shards, deal(len(block), len(shards), rng), strict=True):
            for side, name in enumerate(names):
                _append(shard / name, [block[row][side] for row in chosen])
    _write_indices(shards, names, packer)
    return total


def write_in_order(shards: Sequence[Path], split: str, documents: Iterable[Sequence[Example]], packer: Packer) -> int:
    """The same for sentence pairs that stay in their documents' order, so that context need not be stored again.

    `places_file` gives each sentence's place in its document. Each document goes to the shard with the fewest
    sentences so far, so none stays empty if there are enough documents.
    """
    names, sizes, remaining = _names(split, 2), [0] * len(shards), iter(documents)
    while block := list(islice(remaining, _BLOCK_DOCUMENTS)):
        hands: list[list[Sequence[Example]]] = [[] for _ in shards]
        for document in block:
            hands[emptiest := sizes.index(min(sizes))].append(document)
            sizes[emptiest] += len(document)
        for shard, hand in zip(shards, hands, strict=True):
            for side, name in enumerate(names):
                _append(shard / name, [example[side] for document in hand for example in document])
            with places_file(shard, split).open("ab") as places:
                array("i", (place for document in hand for place in range(len(document)))).tofile(places)
    _write_indices(shards, names, packer)
    return sum(sizes)


def places_file(shard: Path, split: str) -> Path:
    return shard / f"{split}.places"


def _names(split: str, sides: int) -> list[str]:
    return [split] if sides == 1 else [f"{split}.src-tgt.src", f"{split}.src-tgt.tgt"]


def _write_indices(shards: Sequence[Path], names: Sequence[str], packer: Packer) -> None:
    for shard, name in product(shards, names):
        _write_index(shard / name, packer)


def _append(stem: Path, sequences: list[bytes]) -> None:
    with Path(f"{stem}.bin").open("ab") as data, Path(f"{stem}.sizes").open("ab") as sizes:
        data.write(b"".join(sequences))
        array("i", map(len, sequences)).tofile(sizes)


def _write_index(stem: Path, packer: Packer) -> None:
    sizes = np.fromfile(f"{stem}.sizes", dtype=np.intc)  # in bytes
    with Path(f"{stem}.idx").open("wb") as index:
        index.write(b"MMIDIDX\x00\x00" + struct.pack("<QBQ", 1, _TYPE_CODES[packer.typecode], len(sizes)))
        index.write((sizes // packer.id_bytes).astype("<i4").data)
        index.write((np.cumsum(sizes, dtype="<i8") - sizes).data)
    Path(f"{stem}.sizes").unlink()


def write_dictionaries(folder: Path, size: int) -> None:
    """fairseq needs only the size, so entries are named by id; it adds the first four itself."""
    for name in ("dict.txt", "dict.src.txt", "dict.tgt.txt"):
        write_text(folder / name, "".join(f"{index} 1\n" for index in range(4, size)))
