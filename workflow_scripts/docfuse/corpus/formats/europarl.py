"""Europarl's source release: a file for each sitting, with lines of markup and a paragraph a line."""

import re
from collections.abc import Container, Iterator

from docfuse.corpus.archives import each_file
from docfuse.corpus.formats.reading import Reading, Row, document_rows
from docfuse.corpus.lines import text_lines

_MARKUP = re.compile(r"\s*<[^>]*>\s*$")
_SENTENCE_END = re.compile(r"(\w*)([.!?]+)[\"'»”)]*\s+(?=[\"'«“(¿¡]*(\w))")


def split_sentences(paragraph: str, abbreviations: Container[str]) -> Iterator[str]:
    """Cut after final punctuation where a capital follows, but not after an abbreviation."""
    start = 0
    for end in _SENTENCE_END.finditer(paragraph):
        word, mark, following = end.groups()
        if following.isupper() and not (mark == "." and word in abbreviations):
            yield paragraph[start : end.end()]
            start = end.end()
    yield paragraph[start:]


def sittings(reading: Reading) -> Iterator[Row]:
    from sacremoses.corpus import NonbreakingPrefixes  # slow to import

    abbreviations = set(NonbreakingPrefixes().words(reading.languages[1]))
    for name, stream in each_file(reading.files["target"]):
        lines = text_lines(stream, name, reading.encoding, reading.repairs)
        paragraphs = (line for line in lines if not _MARKUP.match(line))
        yield from document_rows(name, ((s,) for line in paragraphs for s in split_sentences(line, abbreviations)))
