"""ParaCrawl's text release."""

from collections.abc import Iterator

from docfuse.formats.base import BOUNDARY, ONE_FILE, Format, IdentifiedSegment, Reading
from docfuse.formats.plumbing.crawls import tab_fields


def read(reading: Reading) -> Iterator[IdentifiedSegment]:
    """Two columns, English first. There are no documents, so each pair is one."""
    step = -1 if reading.languages[1] == "en" else 1
    for fields in tab_fields(reading, "text", 2, "two columns"):
        yield None, tuple(fields[::step])
        yield BOUNDARY


FORMAT = Format("paracrawl", ONE_FILE, read)
