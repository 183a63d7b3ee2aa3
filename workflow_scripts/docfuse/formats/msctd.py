"""MSCTD's film dialogues (Liang et al. 2022): a file for each language, and an index that groups their lines."""

from docfuse.formats.base import Format, Reading, Rows, UserError, as_document
from docfuse.formats.plumbing.text import parse_json


def read(reading: Reading) -> Rows:
    """Each line of the index, given as `docids`, lists the lines of one dialogue, counted from 0."""
    index, pairs = reading.files["docids"], list(reading.side_by_side(*reading.sides))
    for number, line in enumerate(reading.lines(index), 1):
        places = parse_json(line.strip() or "[]", f"{index}, line {number}")
        if not isinstance(places, list) or not all(type(place) is int and 0 <= place < len(pairs) for place in places):
            raise UserError(f"{index}, line {number}: expected a list such as [0, 1, 2], of numbers below {len(pairs)}")
        yield from as_document(str(number), (pairs[place] for place in places))


FORMAT = Format("msctd", [{"source", "target", "docids"}], read)
