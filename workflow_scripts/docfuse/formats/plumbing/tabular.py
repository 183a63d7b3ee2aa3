"""What TSV, CSV and JSON Lines share: the files that they take, and how a separate file of ids is applied."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from docfuse.errors import UserError
from docfuse.formats.base import Format, Reading, Rows

_FILES = [{"text"}, {"target"}, {"text", "docids"}, {"target", "docids"}]


def table_format(name: str, read_rows: Callable[[Reading], Rows], **others: Any) -> Format:
    """A format whose files hold one table. `others` are further fields of `Format`."""

    def read(reading: Reading) -> Rows:
        """Take the ids from the `docids` file if there is one, and drop the source of a table given as `target`."""
        rows = _identified(read_rows(reading), reading) if "docids" in reading.files else read_rows(reading)
        return ((identifier, sides[-1:]) for identifier, sides in rows) if "target" in reading.files else rows

    return Format(name, _FILES, read, may_hold_paragraphs=True, **others)


def _identified(rows: Rows, reading: Reading) -> Rows:
    """Give each row that has text the next id from the file of ids."""
    docids, segments = reading.files["docids"], (segment for _, segment in rows if any(segment))
    identifiers = filter(None, map(str.strip, reading.lines(docids)))
    for number, (identifier, segment) in enumerate(zip_longest(identifiers, segments)):
        if identifier is None or segment is None:
            ids = number + (identifier is not None) + sum(1 for _ in identifiers)
            texts = number + (segment is not None) + sum(1 for _ in segments)
            raise UserError(f"{docids} has {ids} ids, {reading.table_file} has {texts} rows; they must match")
        yield identifier, segment
