"""IWSLT's training data: the `train.tags` files, which hold TED talks with lines of metadata between them."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from xml.sax.saxutils import unescape

from docfuse.errors import UserError
from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, IdentifiedSegment, Reading, as_document
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.archives import Location
from docfuse.formats.plumbing.text import read_lines

_TAG = re.compile(r"</?(doc|url|keywords|speaker|talkid|title|description|reviewer|translator)\b[^>]*>")


def unescape_xml(text: str) -> str:
    return unescape(text, {"&quot;": '"', "&apos;": "'"})


def _talks(file: Location, encoding: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each talk that has text, as its first line's number and its lines. Tags occur only between talks."""
    start, size, talk = 0, 0, list[str]()
    for number, line in enumerate(read_lines(file, encoding), 1):
        if not _TAG.match(line.strip()):
            start, size = (start, size + len(line) + 1) if talk else (number, len(line))
            if size > limits.DOCUMENT:
                raise limits.overlong_document(file)
            talk.append(unescape_xml(line))
        elif talk:
            yield start, talk
            talk = []
    if "".join(talk).strip():
        yield start, talk


def read(reading: Reading) -> Iterator[IdentifiedSegment]:
    sides = (_talks(file, reading.encoding) for file in reading.sides)
    for talks in zip_longest(*sides, fillvalue=(0, list[str]())):
        if len({len(lines) for _, lines in talks}) > 1:
            counts = [
                f"{len(lines)} lines in {file}" + (f" (from line {start})" if lines else "")
                for file, (start, lines) in zip(reading.sides, talks, strict=True)
            ]
            raise UserError(f"a talk has {' but '.join(counts)}; they must match line for line")
        yield from as_document(None, zip(*(lines for _, lines in talks), strict=True))


FORMAT = Format("iwslt-tags", ONE_OR_TWO_SIDES, read, recognises=lambda name: name.startswith("train.tags"))
