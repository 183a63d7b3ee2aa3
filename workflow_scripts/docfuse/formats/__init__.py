"""Reads a corpus in any format as a stream of documents, in constant memory.

Each module here is one format, except for `base.py`, which says what a format consists of, and `registry.py`, which
lists the formats. The code that they share is in `plumbing/`.
"""

from collections.abc import Iterable, Iterator

from docfuse.corpus.documents import Document, Segment
from docfuse.corpus.sentences import PARAGRAPHS, is_paragraph, split_segments
from docfuse.errors import UserError
from docfuse.formats.base import IdentifiedSegment, Reading, Rows
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.text import tidy
from docfuse.formats.registry import FORMATS

CUTS = f"cuts in documents of over {limits.SENTENCES} sentences"
_WATCHED = 2000  # only this many lines at the start are checked for paragraphs
NamedDocuments = Iterator[tuple[str | None, Document]]


def read_named(format_name: str, reading: Reading) -> NamedDocuments:
    """Yield each document with its id, or with None if the format has no ids. Segments with one empty side are kept."""
    repairs = reading.repairs
    document: Document = []
    current, size = None, 0
    for identifier, segment in _segments(format_name, reading):
        has_text = any(segment)
        if document and (identifier != current or not has_text or len(document) == limits.SENTENCES):
            if has_text and identifier == current:
                repairs[CUTS] += 1
            yield current, document
            document, size = [], 0
        current = identifier
        if has_text:
            document.append(segment)
            if (size := size + len(max(segment, key=len))) > limits.DOCUMENT:
                raise limits.overlong_document(next(iter(reading.files.values())))
    if document:
        yield current, document


def _segments(format_name: str, reading: Reading) -> Rows:
    """Run the format's reader, tidy its text, and split paragraphs or warn of them."""
    file_format, repairs = FORMATS[format_name], reading.repairs
    watched = _WATCHED if file_format.may_hold_paragraphs else 0
    for number, (identifier, sides) in enumerate(file_format.read(reading)):
        segment = tuple([tidy(side, repairs) for side in sides])
        if reading.split_sentences and any(segment):
            yield from ((identifier, part) for part in split_segments([segment], reading.languages, repairs))
            continue
        if number < watched and segment and is_paragraph(segment[-1], reading.languages[1]):
            repairs[f"of the first {_WATCHED} {PARAGRAPHS}"] += 1
        yield identifier, segment


def require_pairs(documents: NamedDocuments, reading: Reading) -> NamedDocuments:
    """Pass the documents on, and refuse a corpus that has only one language."""
    for identifier, document in documents:
        if len(document[0]) < 2:
            raise UserError(
                f"{next(iter(reading.files.values()))} has text in one language, and this needs two; if it has "
                "both, name them with the source's `columns`"
            )
        yield identifier, document


def number_documents(segments: Iterable[IdentifiedSegment]) -> Iterator[tuple[int, Segment]]:
    """Yield each segment that is not blank, with a number that rises at every document boundary."""
    number, previous = 0, None
    for identifier, segment in segments:
        blank = not any(side.strip() for side in segment)
        number += blank or identifier != previous
        previous = identifier
        if not blank:
            yield number, segment
