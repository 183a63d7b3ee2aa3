"""WMT's test sets before 2021: pseudo-SGML with one file for each language."""

import re
from collections.abc import Callable, Iterator

from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Location, Reading, Rows, UserError, suffixes
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.pairing import aligned_documents

_MARKUP = re.compile(r"""<doc\b[^>]*?\bdocid\s*=\s*["']?([^"'\s>]+)|<seg\b[^>]*>(?:(.*?)</seg>)?""", re.IGNORECASE)


def _documents(reading: Reading, side: Location, unescape: Callable[[str], str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each document's id and segments.

    Like sacreBLEU, this uses a regular expression, because the files have bare ampersands and repeated attributes that
    a parser would refuse.
    """
    for name, lines in reading.each_text(side):
        identifier, segments, size = None, list[str](), 0
        for number, line in enumerate(lines, 1):
            for match in _MARKUP.finditer(line):
                if match[1]:
                    if identifier:
                        yield identifier, segments
                    identifier, segments, size = match[1], [], 0
                elif identifier is None or (match[2] is None and not match[0].endswith("/>")):
                    raise UserError(f"{name}, line {number}: a <seg> must lie in a <doc docid=…> and end on its line")
                elif (size := size + len(match[0])) > limits.DOCUMENT:
                    raise limits.overlong_document(name)
                else:
                    segments.append(unescape(match[2] or ""))
        if identifier is None:
            raise UserError(f"{name} has no <doc docid=…>; check the file and the source's `format`")
        yield identifier, segments


def read(reading: Reading, unescape: Callable[[str], str] = str) -> Rows:
    """By default entities such as `&amp;` are left as they are, as in sacreBLEU."""
    return aligned_documents(reading, [_documents(reading, side, unescape) for side in reading.sides], "segments")


FORMAT = Format("wmt-sgml", ONE_OR_TWO_SIDES, read, recognises=lambda name: ".sgm" in suffixes(name))
