"""Readers that turn outside corpus formats into a stream of documents, in constant memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from docfuse.corpus.documents import Document, Segment
from docfuse.corpus.formats import crawls, europarl, opus, plain, talks, wmt
from docfuse.corpus.formats.reading import Files, Reading, Row
from docfuse.corpus.lines import tidy

LONGEST_DOCUMENT = 20_000  # sentences: several times a long film, so only text without boundaries is cut
CUTS = f"cuts in documents of over {LONGEST_DOCUMENT} sentences"

READERS: dict[str, Callable[[Reading], Iterator[Row]]] = {
    "lines": plain.lines,
    "tsv": plain.tsv,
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
    current = None
    for identifier, sides in READERS[format_name](reading):
        segment = tuple([tidy(side, repairs) for side in sides])
        has_text = any(segment)
        if document and (identifier != current or not has_text):
            yield current, document
            document = []
        elif len(document) == LONGEST_DOCUMENT:
            repairs[CUTS] += 1
            yield current, document
            document = []
        current = identifier
        if has_text:
            document.append(segment)
    if document:
        yield current, document


def read_corpus(
    format_name: str, files: Files, encoding: str, repairs: Counter[str], languages: tuple[str, str] = ("en", "de")
) -> Iterator[Document]:
    return (document for _, document in read_named(format_name, Reading(files, encoding, repairs, languages)))


def number_documents(rows: Iterable[Row]) -> Iterator[tuple[int, Segment]]:
    """Each segment that is not blank, with a number that rises at every boundary."""
    number, previous = 0, None
    for identifier, segment in rows:
        blank = not any(side.strip() for side in segment)
        number += blank or identifier != previous
        previous = identifier
        if not blank:
            yield number, segment


def guess_format(path: Path) -> str:
    """The format that a file's name suggests."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    for start, name in (("news-commentary", "news-commentary"), ("news-docs", "newscrawl")):
        if path.name.startswith(start) and (name == "newscrawl" or ".tsv" in suffixes):
            return name
    if path.name.startswith("train.tags"):
        return "iwslt-tags"
    if ".xml" in suffixes:
        return "iwslt-xml" if path.name.startswith("IWSLT") else "wmt-xml"
    by_suffix = {".json": "bcontrast", ".tsv": "tsv", ".sgm": "wmt-sgml"}
    return next((name for suffix, name in by_suffix.items() if suffix in suffixes), "lines")
