"""The BLEU statistics that a grid search has gathered, and the journal that lets it resume."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from docfuse.files import atomic, fingerprint

Sample = Sequence[tuple[int, int]]
"""Pairs of a document's number and how many of its first sentences are scored."""
Array = NDArray[np.int32]


class Entry(NamedTuple):
    """The start of one document, translated at one point of the grid."""

    beam: int
    document: int
    sentences: int
    point: int


@dataclass(frozen=True)
class Block:
    """The statistics of entries that were decoded together, and the time that this took."""

    entries: Sequence[Entry]
    statistics: Array  # [sentences of all entries in turn, 10]
    seconds: float

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        statistics = np.concatenate([np.zeros((0, 10), np.int32), *(block.statistics for block in blocks)])
        return cls([entry for block in blocks for entry in block.entries], statistics, sum(b.seconds for b in blocks))

    def save(self, path: Path) -> None:
        with atomic(path) as draft, draft.open("wb") as stream:
            np.savez_compressed(stream, entries=self.entries, statistics=self.statistics, seconds=self.seconds)

    @classmethod
    def load(cls, path: Path) -> "Block":
        with path.open("rb") as stream, np.load(stream) as arrays:
            entries = [Entry(*row) for row in arrays["entries"].tolist()]
            return cls(entries, arrays["statistics"], float(arrays["seconds"]))


class Sheet:
    """All statistics so far, by beam size, document and point.

    A sentence's translation does not depend on later sentences, so an entry also covers any shorter start of its
    document.
    """

    def __init__(self) -> None:
        self._statistics: dict[tuple[int, int, int], Array] = {}
        self.seconds = 0.0

    def add(self, block: Block) -> None:
        self.seconds += block.seconds
        for entry, end in zip(block.entries, accumulate(entry.sentences for entry in block.entries), strict=True):
            if entry not in self:
                start = end - entry.sentences
                self._statistics[entry.beam, entry.document, entry.point] = block.statistics[start:end]

    def __contains__(self, entry: Entry) -> bool:
        return len(self._statistics.get((entry.beam, entry.document, entry.point), ())) >= entry.sentences

    def statistics(self, beam: int, sample: Sample, point: int) -> Array:
        """Return one point's statistics [sentences, 10] on the sample."""
        return np.concatenate([self._statistics[beam, document, point][:size] for document, size in sample])


class Journal:
    """Finished blocks on disk, from which an interrupted grid search resumes.

    The caller names the folder after everything that the blocks depend on.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def blocks(self) -> list[Block]:
        found = []
        for path in sorted(self.folder.glob("*.npz")):
            try:
                found.append(Block.load(path))
            except (EOFError, KeyError, RuntimeError, TokenError, ValueError, zipfile.BadZipFile, zlib.error):
                path.unlink(missing_ok=True)  # a damaged block is deleted, and will be decoded again
            except OSError:  # a block that cannot be read just now is kept, but also decoded again
                continue
        return found

    def add(self, block: Block) -> None:
        block.save(self.folder / f"{fingerprint(block.entries)}.npz")
