"""Corpora made from the web. A malformed line is dropped and counted: it must not end a pass over millions."""

from collections.abc import Iterator

from docfuse.errors import UserError
from docfuse.formats.base import Reading
from docfuse.formats.plumbing.text import read_lines

MALFORMED = "malformed lines dropped"
_TRIAL = 1000  # lines; if most of them are malformed, the file is in another format


def tab_fields(reading: Reading, role: str, columns: int, layout: str) -> Iterator[list[str]]:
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
