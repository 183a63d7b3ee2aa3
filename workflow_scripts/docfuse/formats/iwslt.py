"""IWSLT's TED talks.

The training data is in `train.tags` files, with lines of metadata between the talks. The validation and test sets have
the shape of WMT's SGML, but their entities stand for characters.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest
from xml.sax.saxutils import unescape

from docfuse.formats import wmt_sgml
from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Reading, Rows, UserError, as_document, suffixes
from docfuse.formats.plumbing import limits

_TAG = re.compile(r"</?(doc|url|keywords|speaker|talkid|title|description|reviewer|translator)\b[^>]*>")


def _unescape(text: str) -> str:
    return unescape(text, {"&quot;": '"', "&apos;": "'"})


def _talks(lines: Iterator[str], file: object) -> Iterator[tuple[int, list[str]]]:
    """Yield each talk that has text, as its first line's number and its lines. Tags occur only between talks."""
    start, size, talk = 0, 0, list[str]()
    for number, line in enumerate(lines, 1):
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


def _read_tags(reading: Reading) -> Rows:
    sides = (_talks(reading.lines(file), file) for file in reading.sides)
    for talks in zip_longest(*sides, fillvalue=(0, list[str]())):
        if len({len(lines) for _, lines in talks}) > 1:
            counts = [
                f"{len(lines)} lines in {file}" + (f" (from line {start})" if lines else "")
                for file, (start, lines) in zip(reading.sides, talks, strict=True)
            ]
            raise UserError(f"a talk has {' but '.join(counts)}; they must match line for line")
        yield from as_document(None, zip(*(lines for _, lines in talks), strict=True))


def _is_xml(file_name: str) -> bool:
    return file_name.startswith("IWSLT") and ".xml" in suffixes(file_name)


TAGS = Format("iwslt-tags", ONE_OR_TWO_SIDES, _read_tags, recognises=lambda name: name.startswith("train.tags"))
XML = Format("iwslt-xml", ONE_OR_TWO_SIDES, lambda reading: wmt_sgml.read(reading, _unescape), recognises=_is_xml)
