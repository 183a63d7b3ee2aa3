"""WMT's News Commentary."""

from docfuse.formats.base import ONE_FILE, Format, Reading, Rows, suffixes
from docfuse.formats.plumbing.crawls import tab_fields


def read(reading: Reading) -> Rows:
    """The two columns are in the alphabetical order of their languages. A blank line ends a document."""
    step = 1 if reading.languages[0] < reading.languages[1] else -1
    for fields in tab_fields(reading, "text", 2, "two columns"):
        yield None, tuple(fields[::step])


def _recognises(file_name: str) -> bool:
    return file_name.startswith("news-commentary") and ".tsv" in suffixes(file_name)


FORMAT = Format("news-commentary", ONE_FILE, read, _recognises)
