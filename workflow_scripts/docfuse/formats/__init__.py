"""Readers that turn outside corpus formats into a stream of documents, in constant memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from docfuse.corpus.documents import Document, Segment
from docfuse.corpus.sentences import PARAGRAPHS, is_paragraph, split_segments
from docfuse.errors import UserError
from docfuse.formats import crawls, europarl, folders, json_lines, limits, opus, plain, srt, tables, talks, tmx, wmt
from docfuse.formats.lines import read_lines, tidy
from docfuse.formats.reading import Reading, Row

CUTS = f"cuts in documents of over {limits.SENTENCES} sentences"
TABLES = ("tsv", "csv", "jsonl")
_OWN = ("lines", "folder", *TABLES)  # the formats in which people keep paragraphs
_WATCHED = 2000  # lines, at the start

READERS: dict[str, Callable[[Reading], Iterator[Row]]] = {
    "lines": plain.lines,
    "folder": folders.read,
    "tsv": tables.tsv,
    "csv": tables.comma_separated,
    "jsonl": json_lines.read,
    "tmx": tmx.read,
    "srt": srt.read,
    "bcontrast": plain.bcontrast,
    "news-commentary": crawls.news_commentary,
    "newscrawl": crawls.newscrawl,
    "paracrawl": crawls.paracrawl,
    "wmt-sgml": wmt.sgml,
    "wmt-xml": wmt.xml,
    "iwslt-tags": talks.tags,
    "iwslt-xml": talks.xml,
    "opus-moses": opus.moses,
    "opus-xml": opus.xml,
    "europarl": europarl.sittings,
}


def read_named(format_name: str, reading: Reading) -> Iterator[tuple[str | None, Document]]:
    """Each document, with its id if the format has them. A segment with one empty side stays."""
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


def _segments(format_name: str, reading: Reading) -> Iterator[Row]:
    rows, repairs = READERS[format_name](reading), reading.repairs
    if format_name in TABLES and "docids" in reading.files:
        rows = _identified(rows, reading)
    kept = 1 if format_name in TABLES and "target" in reading.files else 2  # of a table's sides, only the target
    for number, (identifier, sides) in enumerate(rows):
        segment = tuple([tidy(side, repairs) for side in sides[-kept:]])
        if reading.split_sentences and any(segment):
            yield from ((identifier, part) for part in split_segments([segment], reading.languages, repairs))
            continue
        if number < _WATCHED and segment and format_name in _OWN and is_paragraph(segment[-1], reading.languages[1]):
            repairs[f"of the first {_WATCHED} {PARAGRAPHS}"] += 1
        yield identifier, segment


def _identified(rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    """The file of ids has a line for each row with text."""
    segments = (segment for _, segment in rows if any(segment))
    identifiers = filter(None, map(str.strip, read_lines(reading.files["docids"], reading.encoding)))
    for number, (identifier, segment) in enumerate(zip_longest(identifiers, segments)):
        if identifier is None or segment is None:
            ids = number + (identifier is not None) + sum(1 for _ in identifiers)
            texts = number + (segment is not None) + sum(1 for _ in segments)
            table = reading.files.get("text") or reading.files["target"]
            raise UserError(f"{reading.files['docids']} has {ids} ids, {table} has {texts} rows; they must match")
        yield identifier, segment


def require_pairs(
    documents: Iterable[tuple[str | None, Document]], reading: Reading
) -> Iterator[tuple[str | None, Document]]:
    for identifier, document in documents:
        if len(document[0]) < 2:
            raise UserError(
                f"{next(iter(reading.files.values()))} has text in one language, and this needs two; if it has "
                "both, name them with the source's `columns`"
            )
        yield identifier, document


def number_documents(rows: Iterable[Row]) -> Iterator[tuple[int, Segment]]:
    """Each segment that is not blank, with a number that rises at every boundary."""
    number, previous = 0, None
    for identifier, segment in rows:
        blank = not any(side.strip() for side in segment)
        number += blank or identifier != previous
        previous = identifier
        if not blank:
            yield number, segment
