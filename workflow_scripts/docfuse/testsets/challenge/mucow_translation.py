"""MuCoW's translation suite. Its key file lists the right and the wrong words for each sentence."""

from collections.abc import Iterator

from docfuse.errors import UserError
from docfuse.formats.base import Reading
from docfuse.formats.plumbing.text import read_aligned
from docfuse.testsets.passages import Passage
from docfuse.testsets.suite import Suite, make_item


def read(reading: Reading) -> Iterator[Passage]:
    rows = read_aligned([*reading.sides, reading.files["key"]], reading.encoding)
    for number, (source, reference, key) in enumerate(rows, 1):
        if len(fields := key.split("\t")) != 5:
            raise UserError(f"{reading.files['key']}, line {number}: expected five fields between tabs")
        words = {"expected": fields[3].split(), "forbidden": fields[4].split()}
        yield make_item(reading, [source], [reference], [], labels={"corpus": fields[1]}, **words)


SUITE = Suite("mucow-translation", [{"source", "target", "key"}], read, kind="targeted")
