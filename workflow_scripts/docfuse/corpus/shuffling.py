"""Shuffles a file's lines without holding them all in memory."""

import math
import tempfile
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import numpy as np

BUCKET_BYTES = 32 << 20
_MOST_BUCKETS = 1000  # each is opened once per block, so beyond this the buckets grow instead (ParaCrawl: 130 MB)
_BLOCK_BYTES = 64 << 20


def shuffled_lines(
    path: Path, seed: Sequence[int], workspace: Path, bucket_bytes: int = BUCKET_BYTES
) -> Generator[bytes, None, None]:
    """Deal the lines at random into buckets on disk, then shuffle each bucket. The result is a uniform shuffle."""
    rng = np.random.default_rng(seed)

    def permuted(file: Path) -> Iterator[bytes]:
        with file.open("rb") as stream:
            lines = stream.readlines()
        yield from (lines[index] for index in rng.permutation(len(lines)))

    count = min(math.ceil(path.stat().st_size / bucket_bytes), _MOST_BUCKETS)
    if count <= 1:
        yield from permuted(path)
        return
    with tempfile.TemporaryDirectory(dir=workspace) as folder:
        buckets = [Path(folder, str(index)) for index in range(count)]
        with path.open("rb") as stream:
            while block := stream.readlines(_BLOCK_BYTES):
                for bucket, rows in zip(buckets, deal(len(block), count, rng), strict=True):
                    with bucket.open("ab") as out:  # one at a time: there may be more than a process can hold open
                        out.writelines([block[row] for row in rows])
        for bucket in buckets:
            yield from permuted(bucket)
            bucket.unlink()


def deal(items: int, hands: int, rng: np.random.Generator) -> list[list[int]]:
    """Deal the indices below `items` at random to `hands` lists. Each list is in rising order."""
    owners = rng.integers(hands, size=items)
    ends = np.bincount(owners, minlength=hands).cumsum()[:-1]
    return [part.tolist() for part in np.split(owners.argsort(kind="stable"), ends)]
