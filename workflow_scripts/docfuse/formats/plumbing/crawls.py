"""Reads the tab-separated web corpora.

A malformed line is dropped and counted, so that it cannot end a pass over millions of lines.
"""

from collections.abc import Iterator

from docfuse.errors import UserError
from docfuse.formats.base import Reading
from docfuse.formats.plumbing.text import read_lines

MALFORMED = "malformed lines dropped"
_TRIAL = 1000  # lines; if most of them are malformed, the file is in another format


def tab_fields(reading: Reading, role: str, columns: int, layout: str) -> Iterator[list[str]]:
    """Yield each line's fields, or an empty list for a blank line. `layout` describes a good line for the error."""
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
