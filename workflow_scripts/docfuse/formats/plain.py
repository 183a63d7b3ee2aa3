"""General formats: line-aligned files, and BConTrasT's JSON."""

from collections.abc import Iterator, Sequence

from docfuse.errors import UserError
from docfuse.formats.archives import Location
from docfuse.formats.lines import read_aligned, read_json_file
from docfuse.formats.reading import Reading, Row


def read_identified_lines(paths: Sequence[Location], docids: Location | None, encoding: str) -> Iterator[Row]:
    """Line-aligned files; boundaries come from blank lines and from a file of document ids."""
    if docids is None:
        return ((None, row) for row in read_aligned(paths, encoding))
    return ((row[0].strip(), row[1:]) for row in read_aligned([docids, *paths], encoding))


def lines(reading: Reading) -> Iterator[Row]:
    return read_identified_lines(reading.sides, reading.files.get("docids"), reading.encoding)


def bcontrast(reading: Reading) -> Iterator[Row]:
    """Dialogues as English-German pairs; `source` is English for the agent, German for the customer."""
    file = reading.files["text"]
    try:
        for dialogue, turns in read_json_file(file, reading.encoding).items():
            for turn in turns:
                pair = (turn["source"] + "", turn["target"] + "")  # a null or a number is a TypeError
                yield dialogue, {"agent": pair, "customer": pair[::-1]}[turn["speaker"]]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{file} is not in the bcontrast format: JSON that maps each dialogue to its turns, "
            "each with `speaker` (agent or customer), `source` and `target`. For an object a line, the format is jsonl"
        ) from error
