"""WMT's News Commentary."""

from collections.abc import Iterator

from docfuse.formats.base import ONE_FILE, Format, IdentifiedSegment, Reading, suffixes
from docfuse.formats.plumbing.crawls import tab_fields


def read(reading: Reading) -> Iterator[IdentifiedSegment]:
    """The two columns are in the alphabetical order of their languages. A blank line ends a document."""
    step = 1 if reading.languages[0] < reading.languages[1] else -1
    for fields in tab_fields(reading, "text", 2, "two columns"):
        yield None, tuple(fields[::step])


FORMAT = Format(
    "news-commentary",
    ONE_FILE,
    read,
    recognises=lambda name: name.startswith("news-commentary") and ".tsv" in suffixes(name),
)
