"""TSV and CSV as spreadsheets and scripts save them. The layout is inferred from the start of the file."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from docfuse.errors import UserError
from docfuse.formats import limits
from docfuse.formats.columns import REMEDY, Places, check_numbers, named_places, unnamed_places, with_document
from docfuse.formats.lines import read_lines
from docfuse.formats.reading import BOUNDARY, Reading, Row

_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_OPENING_LINES, _OPENING_CHARACTERS = 20_000, 2_000_000
_TITLE_ROWS, _SAMPLE_ROWS = 20, 200
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
Numbered = tuple[int, list[str]]

csv.field_size_limit(limits.LINE)


@dataclass(frozen=True)
class _Dialect:
    separator: str
    quoting: bool

    def rows(self, lines: Iterable[str], file: object) -> Iterator[Numbered]:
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


def tsv(reading: Reading) -> Iterator[Row]:
    return _table(reading, "\t")


def comma_separated(reading: Reading) -> Iterator[Row]:
    return _table(reading, ",")


def _table(reading: Reading, usual: str) -> Iterator[Row]:
    file = reading.files.get("text") or reading.files["target"]
    lines, opening, size = read_lines(file, reading.encoding), [], 0
    for line in lines:
        opening.append(line)
        if (size := size + len(line)) > _OPENING_CHARACTERS or len(opening) == _OPENING_LINES:
            break
    if not any(line.strip() for line in opening):
        return
    dialect, header, places, width = _layout(opening, usual, reading, str(file))
    identifier = ""
    for number, fields in dialect.rows(chain(opening, lines), file):
        if number <= header:
            continue
        if not any(map(str.strip, fields)):
            yield from [] if header and places.document is not None else [BOUNDARY]
            continue
        if len(fields) <= max(places.document or 0, *places.sides) or any(map(str.strip, fields[width:])):
            kind = _SEPARATORS.get(dialect.separator, repr(dialect.separator))
            raise UserError(
                f"{file}, line {number}: {len(fields)} columns between {kind}, but the first row has {width}; mend "
                "the row, or give the source's `separator` or `quoting`. A title needs a header under it"
            )
        segment = tuple([fields[place] for place in places.sides])
        if not dialect.quoting and reading.table.quoting is None and any(map(_QUOTED.fullmatch, segment)):
            reading.repairs["rows with a field in quotes, kept as text; `quoting: true` would take them off"] += 1
        if places.document is None:
            yield None, segment
        elif any(map(str.strip, segment)):
            if header and identifier and not fields[places.document].strip():  # as under a merged cell
                reading.repairs["rows without an id kept in the document above"] += 1
            else:
                identifier = fields[places.document].strip()
            yield identifier, segment


def _layout(opening: list[str], usual: str, reading: Reading, file: str) -> tuple[_Dialect, int, Places, int]:
    """The dialect, the header's line or 0, the columns to read, and the number of all."""
    separators = [reading.table.separator] if reading.table.separator else dict.fromkeys([usual, *_SEPARATORS])
    dialects = [_Dialect(each, _is_quoted(opening, each, reading)) for each in separators]
    samples = {dialect: _sample(dialect, opening) for dialect in dialects}
    for dialect, rows in samples.items() if reading.table.header is not False else ():
        is_alone = not any(len(_trimmed(row)) > 1 for each in samples.values() for _, row in each[:2])
        if found := _find_header(rows, is_alone, reading, file):
            index, places = found
            (number, names), body = rows[index], [fields for _, fields in rows[index + 1 :]]
            if index:
                reading.repairs["rows above the header skipped"] += index
            check_numbers(len(names), reading, file)
            return dialect, number, with_document(places, names, body, reading), len(names)
    dialect = _even(samples, dialects[0], file)
    rows = samples[dialect]
    header = rows.pop(0)[0] if reading.table.header and rows else 0
    if not (plain := [fields for _, fields in rows]):
        list(dialect.rows(opening, file))  # it names the fault
        raise UserError(f"{file} holds no text")
    _check_headerless(opening, dialect, plain, reading, file)
    width = min(len(plain[0]), max(len(_trimmed(row)) for row in plain))
    if width == 1 and len(plain[0]) > 1:
        width = 2  # the target is empty throughout
    return dialect, header, unnamed_places([row[:width] for row in plain], reading, file), width


def _find_header(rows: list[Numbered], is_alone: bool, reading: Reading, file: str) -> tuple[int, Places] | None:
    """Its place among the rows. With `is_alone` the file has one column, so a row of one is no title."""
    for index, (number, names) in enumerate(rows[:_TITLE_ROWS]):
        width, later = len(_trimmed(names)), [fields for _, fields in rows[index + 1 : index + 6]]
        if (width > 1 or is_alone) and (places := _header(names, reading, f"{file}, line {number}")):
            return index, places
        if width > 1 and not (index < 5 and any(len(_trimmed(row)) > width for row in later)):
            # A row of data, or a title that holds the separator: only a header of both sides proves the latter.
            for offset, row in enumerate(later, 1):
                with suppress(UserError):
                    if (places := _header(row, replace(reading, any_languages=False), file)) and len(places.sides) == 2:
                        return index + offset, places
            break
    return None


def _check_headerless(
    opening: list[str], dialect: _Dialect, rows: list[list[str]], reading: Reading, file: str
) -> None:
    check_numbers(len(rows[0]), reading, file)
    text, mark = "\n".join(opening), dialect.separator
    if mark in ",;" and not reading.table.separator and 0 < text.count(mark) == text.count(f"{mark} "):
        raise UserError(f"{file}: its {_SEPARATORS[mark]} seem to be text; give the format `lines`, or the `separator`")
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


def _even(samples: dict[_Dialect, list[Numbered]], usual: _Dialect, file: str) -> _Dialect:
    """Without a header, the separator that gives every row as many columns."""
    widths = {dialect: {len(fields) for _, fields in rows} for dialect, rows in samples.items()}
    even = [dialect for dialect, found in widths.items() if len(found) == 1 and found != {1}]
    if usual.separator == "\t" and widths[usual] != {1}:
        return usual
    if len(even) > 1 and even[0].separator != "\t" and not any(d.separator == "\t" for d in even):
        kinds = " or at ".join(_SEPARATORS[dialect.separator] for dialect in even)
        raise UserError(f"{file} could be cut at {kinds}; give --separator or the source's `separator`, or {REMEDY}")
    return next((dialect for dialect in even if dialect.separator == "\t"), even[0] if even else usual)


def _sample(dialect: _Dialect, opening: list[str]) -> list[Numbered]:
    rows: list[Numbered] = []
    with suppress(UserError):  # the opening may end inside a field, and a wrong separator breaks the quotes
        rows.extend(islice((row for row in dialect.rows(opening, "") if _trimmed(row[1])), _SAMPLE_ROWS))
    return rows


def _trimmed(fields: Sequence[str]) -> Sequence[str]:
    return fields[: max((n + 1 for n, field in enumerate(fields) if field.strip()), default=0)]


def _is_quoted(opening: list[str], separator: str, reading: Reading) -> bool:
    """Between tabs, quotes are text unless every one of them is CSV's, and some can be nothing else."""
    if reading.table.quoting is not None or separator != "\t":
        return reading.table.quoting is not False
    text = "\n".join(opening)
    fields = list(re.finditer(r'(?<![^\t\n])"([^"]*(?:""[^"]*)*)"(?![^\t\n])', text))
    if not fields or sum(field[0].count('"') for field in fields) < text.count('"'):
        return False
    if any("\n" in field[1] and "\t" in field[1] for field in fields):  # a speech that runs over several rows
        return False
    rest = re.sub(r'"[^"]*"', "", text)
    is_all_quoted = len(fields) > 3 and not re.search(r"[^\s\d]", rest)
    return is_all_quoted or any(re.search(r'""|[\t\n]', field[1]) for field in fields)
