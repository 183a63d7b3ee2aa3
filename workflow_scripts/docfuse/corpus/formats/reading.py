"""What a reader is given, and what it yields."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from docfuse.corpus.archives import Location
from docfuse.corpus.documents import Segment

Files = Mapping[str, Location]
Row = tuple[str | None, Segment]
"""A document id, if the format has them, and a segment. A blank segment ends a document."""
BOUNDARY: Row = (None, ())


@dataclass(frozen=True)
class Reading:
    files: Files
    encoding: str = "utf-8"
    repairs: Counter[str] = field(default_factory=Counter)
    """Counts of what was dropped or mended."""
    languages: tuple[str, str] = ("en", "de")

    @property
    def sides(self) -> list[Location]:
        return [self.files[role] for role in ("source", "target") if role in self.files]


def document_rows(identifier: str | None, segments: Iterable[Segment]) -> Iterator[Row]:
    """One document of a format whose markup gives the boundaries, so that a blank segment is none."""
    yield from ((identifier, segment) for segment in segments if any(side.strip() for side in segment))
    yield BOUNDARY
