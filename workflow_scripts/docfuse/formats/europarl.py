"""Europarl's source release: a file for each sitting, with lines of markup and a paragraph a line."""

import re
from collections.abc import Iterator

from docfuse.corpus.sentences import split_sentences
from docfuse.formats.archives import each_file
from docfuse.formats.lines import text_lines
from docfuse.formats.reading import Reading, Row, document_rows

_MARKUP = re.compile(r"\s*<[^>]*>\s*$")


def sittings(reading: Reading) -> Iterator[Row]:
    for name, stream in each_file(reading.files["target"]):
        lines = text_lines(stream, name, reading.encoding, reading.repairs)
        paragraphs = (line for line in lines if not _MARKUP.match(line))
        sentences = (sentence for line in paragraphs for sentence in split_sentences(line, reading.languages[1]))
        yield from document_rows(name, zip(sentences))
