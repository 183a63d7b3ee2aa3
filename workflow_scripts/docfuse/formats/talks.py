"""IWSLT's TED talks: `train.tags` for training, and XML for validation and test."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from xml.sax.saxutils import unescape

from docfuse.errors import UserError
from docfuse.formats import limits, wmt
from docfuse.formats.archives import Location
from docfuse.formats.lines import read_lines
from docfuse.formats.reading import Reading, Row, document_rows

_TAG = re.compile(r"</?(doc|url|keywords|speaker|talkid|title|description|reviewer|translator)\b[^>]*>")


def _unescape(text: str) -> str:
    return unescape(text, {"&quot;": '"', "&apos;": "'"})


def _talks(file: Location, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """The first line's number and the text of each talk that has any. Tags lie only between talks' texts."""
    start, size, talk = 0, 0, list[str]()
    for number, line in enumerate(read_lines(file, encoding), 1):
        if not _TAG.match(line.strip()):
            start, size = (start, size + len(line) + 1) if talk else (number, len(line))
            if size > limits.DOCUMENT:
                raise limits.overlong_document(file)
            talk.append(_unescape(line))
        elif talk:
            yield start, talk
            talk = []
    if "".join(talk).strip():
        yield start, talk


def tags(reading: Reading) -> Iterator[Row]:
    sides = (_talks(file, reading.encoding) for file in reading.sides)
    for talks in zip_longest(*sides, fillvalue=(0, list[str]())):
        if len({len(lines) for _, lines in talks}) > 1:
            counts = [
                f"{len(lines)} lines in {file}" + (f" (from line {start})" if lines else "")
                for file, (start, lines) in zip(reading.sides, talks, strict=True)
            ]
            raise UserError(f"a talk has {' but '.join(counts)}; they must match line for line")
        yield from document_rows(None, zip(*(lines for _, lines in talks), strict=True))


def xml(reading: Reading) -> Iterator[Row]:
    """The shape of WMT's SGML, but real XML, so its entities stand for characters."""
    return wmt.sgml(reading, _unescape)
