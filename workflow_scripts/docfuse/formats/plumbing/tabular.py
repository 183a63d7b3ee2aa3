"""What TSV, CSV and JSON Lines share: the files that they take, and how a separate file of ids is applied."""

from collections.abc import Iterator
from itertools import zip_longest

from docfuse.errors import UserError
from docfuse.formats.base import IdentifiedSegment, Reading
from docfuse.formats.plumbing.archives import Location
from docfuse.formats.plumbing.text import read_lines

TABLE_FILES = [{"text"}, {"target"}, {"text", "docids"}, {"target", "docids"}]


def as_requested(rows: Iterator[IdentifiedSegment], reading: Reading) -> Iterator[IdentifiedSegment]:
    """Take the ids from the `docids` file if there is one, and drop the source side of a table given as `target`."""
    if "docids" in reading.files:
        rows = _identified(rows, reading.files["docids"], reading)
    return ((identifier, sides[-1:]) for identifier, sides in rows) if "target" in reading.files else rows


def _identified(rows: Iterator[IdentifiedSegment], docids: Location, reading: Reading) -> Iterator[IdentifiedSegment]:
    """Give each row that has text the next id from the file of ids."""
    segments = (segment for _, segment in rows if any(segment))
    identifiers = filter(None, map(str.strip, read_lines(docids, reading.encoding)))
    for number, (identifier, segment) in enumerate(zip_longest(identifiers, segments)):
        if identifier is None or segment is None:
            ids = number + (identifier is not None) + sum(1 for _ in identifiers)
            texts = number + (segment is not None) + sum(1 for _ in segments)
            raise UserError(f"{docids} has {ids} ids, {reading.table_file} has {texts} rows; they must match")
        yield identifier, segment
