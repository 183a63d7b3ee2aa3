"""Plain text with one sentence a line, and one file for each language."""

from collections.abc import Iterator, Sequence

from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Location, Reading, Rows, Translate
from docfuse.formats.plumbing.text import read_aligned


def read_identified_lines(paths: Sequence[Location], docids: Location | None, encoding: str) -> Rows:
    """Read the files side by side. A document ends at a blank line, or where the id in `docids` changes."""
    if docids is None:
        return ((None, row) for row in read_aligned(paths, encoding))
    return ((row[0].strip(), row[1:]) for row in read_aligned([docids, *paths], encoding))


def read(reading: Reading) -> Rows:
    return read_identified_lines(reading.sides, reading.files.get("docids"), reading.encoding)


def write(lines: Rows, name: object, translate: Translate) -> Iterator[str]:
    return (f"{translation}\n" for translation in translate(lines))


_FILES = [*ONE_OR_TWO_SIDES, *(roles | {"docids"} for roles in ONE_OR_TWO_SIDES)]
FORMAT = Format("lines", _FILES, read, write=write, may_hold_paragraphs=True)
