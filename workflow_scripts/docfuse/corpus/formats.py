"""Readers that turn outside corpus formats into a stream of documents."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from docfuse.corpus.documents import Document, Segment
from docfuse.corpus.lines import read_aligned, read_lines, tidy
from docfuse.errors import UserError

Files = Mapping[str, Path]
Row = tuple[str | None, Segment]
"""A document id, if the format has them, and a segment. A blank segment ends a document."""


def read_identified_lines(paths: Sequence[Path], docids: Path | None, encoding: str) -> Iterator[Row]:
    """Line-aligned files; boundaries come from blank lines and from a file of document ids."""
    if docids is None:
        return ((None, row) for row in read_aligned(paths, encoding))
    return ((row[0].strip(), row[1:]) for row in read_aligned([docids, *paths], encoding))


def _lines(files: Files, encoding: str) -> Iterator[Row]:
    sides = [files[role] for role in ("source", "target") if role in files]
    return read_identified_lines(sides, files.get("docids"), encoding)


def _tsv(files: Files, encoding: str) -> Iterator[Row]:
    """`source<TAB>target` or `document<TAB>source<TAB>target`, with no quoting and no header."""
    width = None
    for number, line in enumerate(read_lines(files["text"], encoding), 1):
        if not line.strip():
            yield None, ()
            continue
        fields = line.split("\t")
        width = width or len(fields)
        if len(fields) != width or width not in (2, 3):
            raise UserError(
                f"{files['text']}, line {number}: {len(fields)} columns; every row must be "
                "source<TAB>target, or every row document<TAB>source<TAB>target"
            )
        yield (fields[0] if width == 3 else None), tuple(fields[-2:])


def _bcontrast(files: Files, encoding: str) -> Iterator[Row]:
    """Dialogues as English-German pairs; `source` is English for the agent, German for the customer."""
    try:
        for dialogue, turns in json.loads("\n".join(read_lines(files["text"], encoding))).items():
            for turn in turns:
                pair = (turn["source"] + "", turn["target"] + "")  # a null or a number is a TypeError
                yield dialogue, {"agent": pair, "customer": pair[::-1]}[turn["speaker"]]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{files['text']} is not in the bcontrast format: JSON that maps each dialogue to its turns, "
            "each with `speaker` (agent or customer), `source` and `target`"
        ) from error


READERS: dict[str, Callable[[Files, str], Iterator[Row]]] = {
    "lines": _lines,
    "tsv": _tsv,
    "bcontrast": _bcontrast,
}


def read_corpus(format_name: str, files: Files, encoding: str, repairs: Counter[str]) -> Iterator[Document]:
    """Read a corpus. A segment with one empty side stays, for the caller to drop or keep."""
    rows = READERS[format_name](files, encoding)
    tidied = ((identifier, tuple(tidy(side, repairs) for side in sides)) for identifier, sides in rows)
    for _, group in groupby(number_documents(tidied), key=itemgetter(0)):
        yield [segment for _, segment in group]


def number_documents(rows: Iterable[Row]) -> Iterator[tuple[int, Segment]]:
    """Each segment that is not blank, with a number that rises at every boundary."""
    number, previous = 0, None
    for identifier, segment in rows:
        blank = not any(side.strip() for side in segment)
        number += blank or identifier != previous
        previous = identifier
        if not blank:
            yield number, segment


def guess_format(path: Path) -> str:
    """The format that a file's name suggests."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    return "bcontrast" if ".json" in suffixes else "tsv" if ".tsv" in suffixes else "lines"
