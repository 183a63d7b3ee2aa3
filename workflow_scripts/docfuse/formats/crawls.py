"""Corpora made from the web. A malformed line is dropped and counted: it must not end a pass over millions."""

import base64
from collections.abc import Iterator

from docfuse.errors import UserError
from docfuse.formats.lines import read_lines
from docfuse.formats.reading import BOUNDARY, Reading, Row, document_rows

MALFORMED = "malformed lines dropped"
_TRIAL = 1000  # lines; if most of them are malformed, the file is in another format


def _fields(reading: Reading, role: str, columns: int, layout: str) -> Iterator[list[str]]:
    """Each line's fields; none for a blank line."""
    file, good, bad = reading.files[role], 0, 0
    for line in read_lines(file, reading.encoding, reading.repairs):
        fields = line.split("\t")
        if not line.strip():
            yield []
        elif len(fields) == columns:
            good += 1
            yield fields
        else:
            bad += 1
            reading.repairs[MALFORMED] += 1
            if bad > good + _TRIAL:
                break
    if bad > good:
        raise UserError(f"{file}: most lines are not {layout}; check the file and the source's `format`")


def news_commentary(reading: Reading) -> Iterator[Row]:
    """Two columns, in the alphabetical order of their languages; a blank line after each document."""
    step = 1 if reading.languages[0] < reading.languages[1] else -1
    for fields in _fields(reading, "text", 2, "two columns"):
        yield None, tuple(fields[::step])


def paracrawl(reading: Reading) -> Iterator[Row]:
    """Two columns, English first. There are no documents, so each pair is one."""
    step = -1 if reading.languages[1] == "en" else 1
    for fields in _fields(reading, "text", 2, "two columns"):
        yield None, tuple(fields[::step])
        yield BOUNDARY


def newscrawl(reading: Reading) -> Iterator[Row]:
    """One document a line: its date, then in base64 its text with one sentence a line, then its unsplit text."""
    for fields in filter(None, _fields(reading, "target", 3, "a date and two base64 fields")):
        try:
            text = base64.b64decode(fields[1], validate=True).decode()
        except ValueError:
            reading.repairs[MALFORMED] += 1
        else:
            yield from document_rows(None, ((sentence,) for sentence in text.split("\n")))
