"""ParaCrawl's text release."""

from docfuse.formats.base import BOUNDARY, ONE_FILE, Format, Reading, Rows
from docfuse.formats.plumbing.crawls import tab_fields


def read(reading: Reading) -> Rows:
    """The first of the two columns is English. The corpus has no documents, so each pair becomes one."""
    step = -1 if reading.languages[1] == "en" else 1
    for fields in tab_fields(reading, "text", 2, "two columns"):
        yield None, tuple(fields[::step])
        yield BOUNDARY


FORMAT = Format("paracrawl", ONE_FILE, read)
