"""Europarl's source release: a file for each sitting, with lines of markup and a paragraph a line."""

import re
from collections.abc import Iterator

from docfuse.corpus.sentences import split_sentences
from docfuse.formats.base import ONE_LANGUAGE, Format, IdentifiedSegment, Reading, as_document
from docfuse.formats.plumbing.archives import each_file
from docfuse.formats.plumbing.text import text_lines

_MARKUP = re.compile(r"\s*<[^>]*>\s*$")


def read(reading: Reading) -> Iterator[IdentifiedSegment]:
    for name, stream in each_file(reading.files["target"]):
        lines = text_lines(stream, name, reading.encoding, reading.repairs)
        paragraphs = (line for line in lines if not _MARKUP.match(line))
        sentences = (sentence for line in paragraphs for sentence in split_sentences(line, reading.languages[1]))
        yield from as_document(name, zip(sentences))


FORMAT = Format("europarl", ONE_LANGUAGE, read)
