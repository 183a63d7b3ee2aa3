"""JSON Lines: an object for each sentence or for each document, with keys named as a table's columns are."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from docfuse.corpus.documents import Segment
from docfuse.formats.base import BOUNDARY, Location, Reading, Rows, UserError, as_document, extension
from docfuse.formats.plumbing.labels import Directions
from docfuse.formats.plumbing.order import DocumentOrder
from docfuse.formats.plumbing.tabular import REMEDY, check_numbers, named_places, table_format, with_document
from docfuse.formats.plumbing.text import parse_json

_EXTENSIONS = (".jsonl", ".ndjson")
_SAMPLE = 20


def objects(file: Location, reading: Reading) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each line's location (for messages) and its object, with keys in lower case. A blank line gives {}."""
    for number, line in enumerate(reading.lines(file), 1):
        place = f"{file}, line {number}"
        if not isinstance(found := parse_json(line.removeprefix("\ufeff").strip() or "{}", place), dict):
            raise UserError(f"{place}: JSON Lines has one object on each line")
        yield place, {key.strip().lower(): value for key, value in found.items()}


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """Lift the keys of nested objects, as Hugging Face's datasets put both sides under `translation`.

    A key that occurs in two nested objects becomes `outer.inner`.
    """
    inner = [(key, k.lower(), v) for key, value in record.items() if isinstance(value, dict) for k, v in value.items()]
    uses = Counter(name for _, name, _ in inner)
    flat = {name if uses[name] == 1 else f"{outer}.{name}": value for outer, name, value in inner}
    return flat | {key: value for key, value in record.items() if not isinstance(value, dict)}


def _rows(reading: Reading) -> Rows:
    file = reading.table_file
    records = ((place, _flat(record)) for place, record in objects(file, reading))
    opening = list(islice(records, _SAMPLE))
    if not (sample := [record for _, record in opening if record]):
        return
    keys = list(dict.fromkeys(chain.from_iterable(sample)))
    check_numbers(len(keys), reading)
    if not (places := named_places(keys, reading, str(file))):
        raise UserError(f"{file}: no key of {', '.join(keys)} is known to hold text; {REMEDY}")
    places = with_document(places, keys, [[record.get(key) for key in keys] for record in sample], reading)
    directions, order = Directions(places.labels, reading), DocumentOrder(reading)
    for number, (place, record) in enumerate(chain(opening, records), 1):
        if not record:
            yield from [BOUNDARY] if places.document is None else []
            continue
        try:
            identifier = None if places.document is None else str(record[keys[places.document]])
            values = [record[keys[side]] for side in places.sides]
        except KeyError as error:
            raise UserError(f"{place} lacks the key {error}, which other objects have") from None
        fields = [record.get(key) for key in keys] if places.labels else []
        oriented = (directions.oriented(fields, texts, number) for texts in _segments(values, place))
        segments = list(filter(None, oriented))
        if identifier is None and (len(values) == 1 or isinstance(values[0], list)):
            yield from as_document(None, segments)
            continue
        if len(segments) == 1 and record.get(keys[places.document or 0]) is not None:
            order.check(identifier or "", number)  # whole documents may share an id, such as their site's
        yield from ((identifier, segment) for segment in segments)
    directions.finish()


def _segments(values: list[Any], place: str) -> Iterator[Segment]:
    """The segments that are not blank, given an object's value for each side."""
    sides = [_sentences(value, len(values) == 1, place) for value in values]
    if len(sides[0]) != len(sides[-1]):
        raise UserError(f"{place}: {len(sides[0])} and {len(sides[-1])} sentences; they must match")
    return (segment for segment in zip(*sides, strict=True) if any(map(str.strip, segment)))


def _sentences(value: Any, is_monolingual: bool, place: str) -> list[str]:
    """The sentences in a string or a list of strings. In monolingual text a line break also ends a sentence."""
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str | None) for text in texts):
        raise UserError(f"{place}: the text must be a string or a list of strings")
    texts = [text or "" for text in texts]
    try:
        "".join(texts).encode()
    except UnicodeEncodeError:
        raise UserError(f"{place}: a \\u escape is half of a character; correct or remove it") from None
    return [line for text in texts for line in text.split("\n")] if is_monolingual else texts


FORMAT = table_format("jsonl", _rows, recognises=lambda name: extension(name) in _EXTENSIONS, refuses_two_files=True)
