"""TSV and CSV as spreadsheets and scripts save them. The two differ only in the separator that is tried first.

A table's separator, quoting, header and columns are inferred from the start of the file.

The csv module parses the rows, but its Sniffer, which pandas also uses, cannot infer the layout of text. It splits
tab-separated sentences at their commas, takes apostrophes for quotes, and fails on a title above the header.
"""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from docfuse.formats.base import BOUNDARY, Location, Reading, Rows, UserError, extension, suffixes
from docfuse.formats.plumbing import limits, tabular
from docfuse.formats.plumbing.labels import Directions
from docfuse.formats.plumbing.order import DocumentOrder
from docfuse.formats.plumbing.tabular import REMEDY, Places, named_places, table_format
from docfuse.formats.plumbing.text import decompressed, opened, read_lines

SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_TITLE_ROWS, _SAMPLE_ROWS = 20, 200
Numbered = tuple[int, list[str]]
"""A row's line number and its fields."""

_OPENING_LINES, _OPENING_CHARACTERS = 20_000, 2_000_000  # the layout is inferred from this much
_QUOTED = re.compile(r'"(?:[^"]|"")*"')

csv.field_size_limit(limits.LINE)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoting: bool

    def rows(self, lines: Iterable[str], file: object) -> Iterator[Numbered]:
        """Yield each row's fields, with the number of the line on which the row starts."""
        if not self.quoting:
            yield from enumerate((line.split(self.separator) for line in lines), 1)
            return
        texts = (line.replace("\r", " ") + "\n" for line in lines)
        reader, start = csv.reader(texts, delimiter=self.separator, strict=True, skipinitialspace=True), 1
        try:
            for fields in reader:
                yield start, fields
                start = reader.line_num + 1
        except csv.Error as error:
            raise UserError(
                f"{file}, line {start}: a quoted field is not closed as it should be ({error}); if the file's "
                "quotes are only text, give --quoting no or the source's `quoting: false`"
            ) from error


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: int
    """The header's line number, or 0 if there is no header."""
    places: Places
    width: int
    """The number of columns, including those that are not read."""


def _infer_layout(opening: list[str], usual: str, reading: Reading) -> Layout:
    """Infer the layout from the file's first lines. The `usual` separator is tried first."""
    file = str(reading.table_file)
    separators = [reading.table.separator] if reading.table.separator else dict.fromkeys([usual, *SEPARATORS])
    dialects = [Dialect(each, _is_quoted(opening, each, reading)) for each in separators]
    samples = {dialect: _sample(dialect, opening) for dialect in dialects}
    if reading.table.header is not False and (layout := _with_header(samples, reading)):
        return layout
    dialect = _even(samples, dialects[0], file)
    rows = samples[dialect]
    header = rows.pop(0)[0] if reading.table.header and rows else 0
    if not (plain := [fields for _, fields in rows]):
        list(dialect.rows(opening, file))  # raises the error that explains why no row could be parsed
        raise UserError(f"{file} holds no text")
    _check_headerless(opening, dialect, plain, reading)
    width = min(len(plain[0]), max(len(_trimmed(row)) for row in plain))
    if width == 1 and len(plain[0]) > 1:
        width = 2  # the target is empty throughout
    return Layout(dialect, header, tabular.unnamed_places([row[:width] for row in plain], reading), width)


def _with_header(samples: dict[Dialect, list[Numbered]], reading: Reading) -> Layout | None:
    """The layout under the first dialect that reveals a header with known column names."""
    has_one_column = not any(len(_trimmed(row)) > 1 for rows in samples.values() for _, row in rows[:2])
    for dialect, rows in samples.items():
        if found := _find_header(rows, has_one_column, reading):
            index, places = found
            (number, names), body = rows[index], [fields for _, fields in rows[index + 1 :]]
            if index:
                reading.repairs["rows above the header skipped"] += index
            tabular.check_numbers(len(names), reading)
            return Layout(dialect, number, tabular.with_document(places, names, body, reading), len(names))
    return None


def _find_header(rows: list[Numbered], has_one_column: bool, reading: Reading) -> tuple[int, Places] | None:
    """The header's index among the rows, and the columns that it names. Rows above it are titles.

    A row with a single field counts as a title, unless the whole file has one column.
    """
    file = str(reading.table_file)
    for index, (number, names) in enumerate(rows[:_TITLE_ROWS]):
        width, later = len(_trimmed(names)), [fields for _, fields in rows[index + 1 : index + 6]]
        if (width > 1 or has_one_column) and (places := _header(names, reading, f"{file}, line {number}")):
            return index, places
        if width > 1 and not (index < 5 and any(len(_trimmed(row)) > width for row in later)):
            # This is data, or a title that contains the separator. It is a title if a header of both sides follows.
            for offset, row in enumerate(later, 1):
                with suppress(UserError):
                    if (places := _header(row, replace(reading, any_languages=False), file)) and len(places.sides) == 2:
                        return index + offset, places
            break
    return None


def _check_headerless(opening: list[str], dialect: Dialect, rows: list[list[str]], reading: Reading) -> None:
    """Refuse prose that only seems to be a table, and warn if the first row looks like an unknown header."""
    tabular.check_numbers(len(rows[0]), reading)
    text, mark, file = "\n".join(opening), dialect.separator, reading.table_file
    if mark in ",;" and not reading.table.separator and 0 < text.count(mark) == text.count(f"{mark} "):
        raise UserError(f"{file}: its {SEPARATORS[mark]} seem to be text; give the format `lines`, or the `separator`")
    ends = [row[-1].rstrip().endswith((".", "!", "?")) for row in rows]
    if reading.table.header is None and not ends[0] and sum(ends) > len(rows) / 2 and len(rows[0][-1].split()) < 4:
        reading.repairs[f"first row read as text ({', '.join(rows[0])}); `header: true` would skip it"] = 1


def _header(names: list[str], reading: Reading, place: str) -> Places | None:
    given = [choice for _, choice in reading.table.columns if choice]
    if not given or any(isinstance(choice, str) for choice in given):
        return named_places(names, reading, place)
    # With only numbers for columns, a header is still recognised by its usual names.
    with suppress(UserError):
        plain = Reading(reading.files, languages=reading.languages, any_languages=True)
        if named_places(names, plain, place):
            return named_places(names, reading, place)
    return None


def _even(samples: dict[Dialect, list[Numbered]], usual: Dialect, file: str) -> Dialect:
    """Choose the dialect of a table without a header: the one that gives every row the same number of columns."""
    widths = {dialect: {len(fields) for _, fields in rows} for dialect, rows in samples.items()}
    even = [dialect for dialect, found in widths.items() if len(found) == 1 and found != {1}]
    if usual.separator == "\t" and widths[usual] != {1}:
        return usual
    if len(even) > 1 and even[0].separator != "\t" and not any(d.separator == "\t" for d in even):
        kinds = " or at ".join(SEPARATORS[dialect.separator] for dialect in even)
        raise UserError(f"{file} could be cut at {kinds}; give --separator or the source's `separator`, or {REMEDY}")
    return next((dialect for dialect in even if dialect.separator == "\t"), even[0] if even else usual)


def _sample(dialect: Dialect, opening: list[str]) -> list[Numbered]:
    rows: list[Numbered] = []
    with suppress(UserError):  # the opening may end inside a field, and a wrong separator breaks the quotes
        rows.extend(islice((row for row in dialect.rows(opening, "") if _trimmed(row[1])), _SAMPLE_ROWS))
    return rows


def _trimmed(fields: Sequence[str]) -> Sequence[str]:
    """The fields without the empty ones at the end."""
    return fields[: max((n + 1 for n, field in enumerate(fields) if field.strip()), default=0)]


def _is_quoted(opening: list[str], separator: str, reading: Reading) -> bool:
    """True if quotes enclose fields as in CSV.

    In a tab-separated file quotes are usually text. They count as CSV's only if every quote fits that reading, and some
    quote fits no other.
    """
    if reading.table.quoting is not None or separator != "\t":
        return reading.table.quoting is not False
    text = "\n".join(opening)
    fields = list(re.finditer(r'(?<![^\t\n])"([^"]*(?:""[^"]*)*)"(?![^\t\n])', text))
    if not fields or sum(field[0].count('"') for field in fields) < text.count('"'):
        return False
    if _is_utf16(reading.table_file) and all(re.search('[,;"\t\n]', field[1]) for field in fields):
        return True  # a spreadsheet's "Unicode Text", which also quotes a cell for its commas
    if any("\n" in field[1] and "\t" in field[1] for field in fields):  # quoted speech that runs over several rows
        return False
    rest = re.sub(r'"[^"]*"', "", text)
    is_all_quoted = len(fields) > 3 and not re.search(r"[^\s\d]", rest)
    return is_all_quoted or any(re.search(r'""|[\t\n]', field[1]) for field in fields)


def _is_utf16(file: Location) -> bool:
    if isinstance(file, Path) and not file.is_file():  # a pipe can be read only once
        return False
    with opened(file) as raw, decompressed(raw, file) as stream:
        return stream.read(2) == codecs.BOM_UTF16_LE


def _rows(reading: Reading, usual: str = ",") -> Rows:
    """`usual` is the separator that is tried first."""
    # Each of the files that were joined into this one may have begun with a byte-order mark.
    lines, opening, size = (line.removeprefix("\ufeff") for line in reading.lines(reading.table_file)), [], 0
    for line in islice(lines, _OPENING_LINES):
        opening.append(line)
        if (size := size + len(line)) > _OPENING_CHARACTERS:
            break
    if any(map(str.strip, opening)):
        yield from _body(chain(opening, lines), _infer_layout(opening, usual, reading), reading)


def _records(lines: Iterable[str], layout: Layout, reading: Reading) -> Iterator[Numbered]:
    """The rows below the header.

    Files that were joined repeat the header and its titles. Those rows are skipped, and if such a header has its
    columns in another order, the rows under it are put into the first one's.
    """
    names, titles, order = list[str](), set[tuple[str, ...]](), list[int]()
    for number, fields in layout.dialect.rows(lines, reading.table_file):
        if number < layout.header:
            titles.add(tuple(_trimmed(fields)))
        elif number == layout.header:
            names = _names(fields)
        elif names and fields and fields[0].strip().casefold() in names and sorted(_names(fields)) == sorted(names):
            order = [] if _names(fields) == names else list(map(_names(fields).index, names))
            reading.repairs["repeated headers skipped"] += 1
        elif titles and (text := tuple(_trimmed(fields))) and text in titles:
            reading.repairs["rows above the header skipped"] += 1
        else:
            yield number, [*(fields[n] for n in order), *fields[len(order) :]] if len(fields) >= len(order) else fields


def _names(fields: Sequence[str]) -> list[str]:
    return [name.strip().casefold() for name in _trimmed(fields)]


def _body(lines: Iterable[str], layout: Layout, reading: Reading) -> Rows:
    """The segments in the rows below the header."""
    dialect, header, places, file = layout.dialect, layout.header, layout.places, reading.table_file
    last_needed, identifier = max(places.document or 0, *places.sides), ""
    directions, order = Directions(places.labels, reading), DocumentOrder(reading)
    for number, fields in _records(lines, layout, reading):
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
        texts = tuple([fields[place] for place in places.sides])
        if not dialect.quoting and reading.table.quoting is None and any(map(_QUOTED.fullmatch, texts)):
            reading.repairs["rows with a field in quotes, kept as text; `quoting: true` would take them off"] += 1
        if places.document is not None:
            if not any(map(str.strip, texts)):
                continue
            if header and identifier and not fields[places.document].strip():  # a spreadsheet's merged cell
                reading.repairs["rows without an id kept in the document above"] += 1
            else:
                identifier = fields[places.document].strip()
        if segment := directions.oriented(fields, texts, number):
            order.check(identifier, number)
            yield None if places.document is None else identifier, segment
    directions.finish()


def is_tab_delimited_text(path: Path) -> bool:
    """True for a table that a spreadsheet saved as text: a `.txt` file with a tab inside most of its first lines."""
    if extension(path.name) not in (".txt", ".tab") or not path.is_file():
        return False
    with suppress(UserError, OSError):  # reading the file will report it
        lines = [line.strip() for line in islice(read_lines(path, "latin-1"), _TITLE_ROWS) if line.strip()]
        return 2 * sum("\t" in line for line in lines) > len(lines)
    return False


TSV = table_format("tsv", lambda reading: _rows(reading, "\t"), recognises=lambda name: ".tsv" in suffixes(name))
CSV = table_format("csv", _rows, recognises=lambda name: extension(name) == ".csv", refuses_two_files=True)
