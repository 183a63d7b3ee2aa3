"""WMT's NewsCrawl, in the release that is split into documents."""

import base64

from docfuse.formats.base import ONE_LANGUAGE, Format, Reading, Rows, as_document
from docfuse.formats.plumbing.crawls import MALFORMED, tab_fields


def read(reading: Reading) -> Rows:
    """Each line is a document: its date, its text with one sentence a line, and its unsplit text.

    Both texts are in base64.
    """
    for fields in filter(None, tab_fields(reading, "target", 3, "a date and two base64 fields")):
        try:
            text = base64.b64decode(fields[1], validate=True).decode()
        except ValueError:
            reading.repairs[MALFORMED] += 1
        else:
            yield from as_document(None, zip(text.split("\n")))


FORMAT = Format("newscrawl", ONE_LANGUAGE, read, recognises=lambda name: name.startswith("news-docs"))
