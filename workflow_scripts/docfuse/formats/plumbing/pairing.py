"""Pairs the source and target documents of formats that keep each language in its own files."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from docfuse.errors import UserError
from docfuse.formats.base import Reading, Rows, as_document
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.archives import Location, Members

T = TypeVar("T")


def matched(reading: Reading, sides: Sequence[Iterator[tuple[str, T]]]) -> Iterator[tuple[str, list[T]]]:
    """Yield each document's id with its one or two sides.

    The first side gives the order, and the second is matched to it by id.
    """
    first, *others = sides
    files = " and ".join(map(str, reading.sides))
    early: dict[str, T] = {}  # documents of the second side that were read while looking for another
    for identifier, document in first:
        for other in others:
            while identifier not in early and (found := next(other, None)):
                early[found[0]] = found[1]
            if identifier not in early:
                raise UserError(f"document {identifier} is in only the first of {files}; they must match")
        yield identifier, [document, *(early.pop(identifier) for _ in others)]
    for identifier in [*early, *(name for other in others for name, _ in other)]:
        raise UserError(f"document {identifier} is in only the second of {files}, or twice there; they must match")


def aligned_documents(reading: Reading, sides: Sequence[Iterator[tuple[str, list[str]]]], unit: str) -> Rows:
    """Pair the segments of matched documents by position. `unit` is what the error message calls a segment."""
    for identifier, texts in matched(reading, sides):
        if len(texts[0]) != len(texts[-1]):
            counts, files = f"{len(texts[0])} and {len(texts[-1])} {unit}", " and ".join(map(str, reading.sides))
            raise UserError(f"document {identifier} has {counts} in {files}; they must match")
        yield from as_document(identifier, zip(*texts, strict=True))


def files_by_name(reading: Reading, parse: Callable[[Iterator[str], str], T]) -> list[Iterator[tuple[str, T]]]:
    """For each side, yield its parsed files under names that are the same for both sides of a document."""

    def side(location: Location, language: str) -> Iterator[tuple[str, T]]:
        for name, lines in reading.each_text(location):
            inner = name.removeprefix(f"{location.container}/") if isinstance(location, Members) else "1"
            yield without_language(inner, language), parse(limits.one_document(lines, name), name)

    return list(map(side, reading.sides, reading.languages[-len(reading.sides) :]))


def without_language(name: str, language: str) -> str:
    """Remove the extension, and the language's code as a folder or suffix: `de/a.de.txt` becomes `a`."""
    code = re.escape(language)
    name = re.sub(r"(\.(txt|srt))?(\.(gz|bz2|xz))?$", "", name, flags=re.IGNORECASE)
    return re.sub(rf"(^|(?<=/)){code}/|[._-]{code}$", "", name, flags=re.IGNORECASE)
