"""TSV and CSV as spreadsheets and scripts save them. The two differ only in the separator that is tried first."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from docfuse.errors import UserError
from docfuse.formats.base import BOUNDARY, Format, IdentifiedSegment, Reading, extension, suffixes
from docfuse.formats.plumbing.table_layout import SEPARATORS, Layout, infer_layout
from docfuse.formats.plumbing.tabular import TABLE_FILES, as_requested
from docfuse.formats.plumbing.text import read_lines

_OPENING_LINES, _OPENING_CHARACTERS = 20_000, 2_000_000  # the layout is inferred from this much
_QUOTED = re.compile(r'"(?:[^"]|"")*"')


def _rows(reading: Reading, usual_separator: str) -> Iterator[IdentifiedSegment]:
    lines, opening, size = read_lines(reading.table_file, reading.encoding), [], 0
    for line in islice(lines, _OPENING_LINES):
        opening.append(line)
        if (size := size + len(line)) > _OPENING_CHARACTERS:
            break
    if any(line.strip() for line in opening):
        yield from _body(chain(opening, lines), infer_layout(opening, usual_separator, reading), reading)


def _body(lines: Iterable[str], layout: Layout, reading: Reading) -> Iterator[IdentifiedSegment]:
    """The segments in the rows below the header."""
    dialect, header, places, file = layout.dialect, layout.header, layout.places, reading.table_file
    last_needed, identifier = max(places.document or 0, *places.sides), ""
    for number, fields in dialect.rows(lines, file):
        if number <= header:
            continue
        if not any(map(str.strip, fields)):
            if not header or places.document is None:
                yield BOUNDARY
            continue
        if len(fields) <= last_needed or any(map(str.strip, fields[layout.width :])):
            kind = SEPARATORS.get(dialect.separator, repr(dialect.separator))
            raise UserError(
                f"{file}, line {number}: {len(fields)} columns between {kind}, but the first row has {layout.width}; "
                "correct the row, or give the source's `separator` or `quoting`. A title needs a header under it"
            )
        segment = tuple([fields[place] for place in places.sides])
        if not dialect.quoting and reading.table.quoting is None and any(map(_QUOTED.fullmatch, segment)):
            reading.repairs["rows with a field in quotes, kept as text; `quoting: true` would take them off"] += 1
        if places.document is None:
            yield None, segment
        elif any(map(str.strip, segment)):
            if header and identifier and not fields[places.document].strip():  # a spreadsheet's merged cell
                reading.repairs["rows without an id kept in the document above"] += 1
            else:
                identifier = fields[places.document].strip()
            yield identifier, segment


TSV = Format(
    "tsv",
    TABLE_FILES,
    lambda reading: as_requested(_rows(reading, "\t"), reading),
    recognises=lambda name: ".tsv" in suffixes(name),
    may_hold_paragraphs=True,
)
CSV = Format(
    "csv",
    TABLE_FILES,
    lambda reading: as_requested(_rows(reading, ","), reading),
    recognises=lambda name: extension(name) == ".csv",
    may_hold_paragraphs=True,
    refuses_two_files=True,
)
