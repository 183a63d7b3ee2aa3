"""Europarl's source release: a file for each sitting, with lines of markup and a paragraph a line."""

import re

from docfuse.corpus.sentences import split_sentences
from docfuse.formats.base import ONE_LANGUAGE, Format, Reading, Rows, as_document

_MARKUP = re.compile(r"\s*<[^>]*>\s*$")


def read(reading: Reading) -> Rows:
    for name, lines in reading.each_text(reading.files["target"], reading.repairs):
        paragraphs = (line for line in lines if not _MARKUP.match(line))
        sentences = (sentence for line in paragraphs for sentence in split_sentences(line, reading.languages[1]))
        yield from as_document(name, zip(sentences))


FORMAT = Format("europarl", ONE_LANGUAGE, read)
