"""What a reader is given, and what it yields."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import Field, PositiveInt

from docfuse.corpus.documents import Segment
from docfuse.errors import UserError
from docfuse.formats.archives import Location
from docfuse.records import Record

Files = Mapping[str, Location]
Row = tuple[str | None, Segment]
"""A document id, if the format has them, and a segment. A blank segment ends a document."""
BOUNDARY: Row = (None, ())
T = TypeVar("T")


class Columns(Record):
    """Each by its name in the header, or by its number from 1."""

    document: str | PositiveInt | None = None
    source: str | PositiveInt | None = None
    target: str | PositiveInt | None = None


class TableOptions(Record):
    """What a table is told where it cannot be inferred."""

    columns: Columns = Columns()
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    quoting: bool | None = None
    """Whether a field may stand in quotes, with its own quotes doubled."""
    header: bool | None = None


@dataclass(frozen=True)
class Reading:
    files: Files
    encoding: str = "utf-8"
    repairs: Counter[str] = field(default_factory=Counter)
    """Counts of what was dropped or mended."""
    languages: tuple[str, str] = ("en", "de")
    table: TableOptions = field(default_factory=TableOptions)
    split_sentences: bool = False
    any_languages: bool = False
    """The user has named none, so a file that names two of its own is read in those."""

    @property
    def sides(self) -> list[Location]:
        return [self.files[role] for role in ("source", "target") if role in self.files]


def document_rows(identifier: str | None, segments: Iterable[Segment]) -> Iterator[Row]:
    """One document of a format whose markup gives the boundaries, so that a blank segment is none."""
    yield from ((identifier, segment) for segment in segments if any(side.strip() for side in segment))
    yield BOUNDARY


def matched(reading: Reading, sides: Sequence[Iterator[tuple[str, T]]]) -> Iterator[tuple[str, list[T]]]:
    """One or two sides' documents, in the first side's order; the other's are found by id."""
    first, *others = sides
    files = " and ".join(map(str, reading.sides))
    early: dict[str, T] = {}  # the second side's documents that came before their turn
    for identifier, document in first:
        for other in others:
            while identifier not in early and (found := next(other, None)):
                early[found[0]] = found[1]
            if identifier not in early:
                raise UserError(f"document {identifier} is in only the first of {files}; they must match")
        yield identifier, [document, *(early.pop(identifier) for _ in others)]
    for identifier in [*early, *(name for other in others for name, _ in other)]:
        raise UserError(f"document {identifier} is in only the second of {files}, or twice there; they must match")


def aligned_documents(reading: Reading, sides: Sequence[Iterator[tuple[str, list[str]]]], unit: str) -> Iterator[Row]:
    for identifier, texts in matched(reading, sides):
        if len(texts[0]) != len(texts[-1]):
            counts, files = f"{len(texts[0])} and {len(texts[-1])} {unit}", " and ".join(map(str, reading.sides))
            raise UserError(f"document {identifier} has {counts} in {files}; they must match")
        yield from document_rows(identifier, zip(*texts, strict=True))
