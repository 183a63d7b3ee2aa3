"""Plain text with one sentence a line, and one file for each language."""

from collections import Counter
from collections.abc import Iterator, Sequence

from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Location, Reading, Rows
from docfuse.formats.plumbing.text import read_aligned, tidy
from docfuse.formats.segments import Content, DocumentFormat, Input, Parsed, Segment, plain_text


def read_identified_lines(paths: Sequence[Location], docids: Location | None, encoding: str) -> Rows:
    """Read the files side by side. A document ends at a blank line, or where the id in `docids` changes."""
    if docids is None:
        return ((None, row) for row in read_aligned(paths, encoding))
    return ((row[0].strip(), row[1:]) for row in read_aligned([docids, *paths], encoding))


def read(reading: Reading) -> Rows:
    return read_identified_lines(reading.sides, reading.files.get("docids"), reading.encoding)


def _segments(source: Input) -> Iterator[Segment]:
    """A line keeps its indentation and its tabs."""
    rows: Rows = ((None, (line,)) for line in source.lines)
    if source.docids:
        rows = read_identified_lines([source.file], source.docids, source.encoding)
    previous = None
    for number, (identifier, (line,)) in enumerate(rows, 1):
        indentation = line[: len(line) - len(line.lstrip(" \t"))]
        text = "\t".join(tidy(field, Counter()) for field in line[len(indentation) :].split("\t"))
        is_blank = not text.strip()
        yield Segment([] if is_blank else [indentation + text], number, is_blank or identifier != previous)
        previous = identifier


def _write(translations: Iterator[Content]) -> Iterator[bytes]:
    return (f"{plain_text(translation)}\n".encode() for translation in translations)


_FILES = [*ONE_OR_TWO_SIDES, *(roles | {"docids"} for roles in ONE_OR_TWO_SIDES)]
FORMAT = Format("lines", _FILES, read, may_hold_paragraphs=True)
DOCUMENT = DocumentFormat("lines", (".txt", ".text"), lambda source: Parsed(_segments(source), _write))
