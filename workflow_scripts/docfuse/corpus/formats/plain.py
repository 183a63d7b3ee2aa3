"""General formats: line-aligned files, TSV, and BConTrasT's JSON."""

import json
from collections.abc import Iterator, Sequence

from docfuse.corpus.archives import Location
from docfuse.corpus.formats.reading import BOUNDARY, Reading, Row
from docfuse.corpus.lines import read_aligned, read_lines
from docfuse.errors import UserError


def read_identified_lines(paths: Sequence[Location], docids: Location | None, encoding: str) -> Iterator[Row]:
    """Line-aligned files; boundaries come from blank lines and from a file of document ids."""
    if docids is None:
        return ((None, row) for row in read_aligned(paths, encoding))
    return ((row[0].strip(), row[1:]) for row in read_aligned([docids, *paths], encoding))


def lines(reading: Reading) -> Iterator[Row]:
    return read_identified_lines(reading.sides, reading.files.get("docids"), reading.encoding)


def tsv(reading: Reading) -> Iterator[Row]:
    """`source<TAB>target` or `document<TAB>source<TAB>target`, with no quoting and no header."""
    width, file = None, reading.files["text"]
    for number, line in enumerate(read_lines(file, reading.encoding), 1):
        if not line.strip():
            yield BOUNDARY
            continue
        fields = line.split("\t")
        width = width or len(fields)
        if len(fields) != width or width not in (2, 3):
            raise UserError(
                f"{file}, line {number}: {len(fields)} columns; every row must be "
                "source<TAB>target, or every row document<TAB>source<TAB>target"
            )
        yield (fields[0] if width == 3 else None), tuple(fields[-2:])


def bcontrast(reading: Reading) -> Iterator[Row]:
    """Dialogues as English-German pairs; `source` is English for the agent, German for the customer."""
    file = reading.files["text"]
    try:
        for dialogue, turns in json.loads("\n".join(read_lines(file, reading.encoding))).items():
            for turn in turns:
                pair = (turn["source"] + "", turn["target"] + "")  # a null or a number is a TypeError
                yield dialogue, {"agent": pair, "customer": pair[::-1]}[turn["speaker"]]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{file} is not in the bcontrast format: JSON that maps each dialogue to its turns, "
            "each with `speaker` (agent or customer), `source` and `target`"
        ) from error
