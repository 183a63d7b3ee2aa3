"""What a format consists of, what its reader is given, and what the reader yields.

A format's module imports all that every format needs from here, including `Location` and `UserError`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from pydantic import Field, PositiveInt

from docfuse.corpus.documents import Segment
from docfuse.errors import UserError as UserError
from docfuse.formats.plumbing.archives import Location, each_file
from docfuse.formats.plumbing.text import read_aligned, read_lines, text_lines, tidy
from docfuse.records import Record

Files = Mapping[str, Location]
IdentifiedSegment = tuple[str | None, Segment]
"""A segment with its document's id, which is None in a format without ids. A blank segment ends a document."""
Rows = Iterator[IdentifiedSegment]
"""What a reader yields."""
BOUNDARY: IdentifiedSegment = (None, ())

# The usual values of `Format.files`.
ONE_FILE = [{"text"}]
ONE_LANGUAGE = [{"target"}]
ONE_OR_TWO_SIDES = [{"source", "target"}, {"target"}]

_PACKINGS = (".gz", ".bz2", ".xz", ".zip", ".tar", ".tgz")


class Columns(Record):
    """The columns to read. Each is given by its name in the header, or by its number counted from 1."""

    document: str | PositiveInt | None = None
    source: str | PositiveInt | None = None
    target: str | PositiveInt | None = None


class TableOptions(Record):
    """What the user can say about a table whose layout cannot be inferred."""

    columns: Columns = Columns()
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    quoting: bool | None = None
    """Whether a field may be enclosed in quotes, with the quotes inside it doubled."""
    header: bool | None = None


@dataclass(frozen=True)
class Reading:
    """Everything that a reader needs: the files by their roles, and the user's settings."""

    files: Files
    encoding: str = "utf-8"
    repairs: Counter[str] = field(default_factory=Counter)
    """The reader counts here what it drops or repairs."""
    languages: tuple[str, str] = ("en", "de")
    table: TableOptions = field(default_factory=TableOptions)
    split_sentences: bool = False
    any_languages: bool = False
    """True if the user named no languages. A file that labels two languages is then read in those."""
    context: int = 2
    """How many earlier sentences a challenge item gets, where its context is cut from a corpus."""

    @property
    def sides(self) -> list[Location]:
        return [self.files[role] for role in ("source", "target") if role in self.files]

    @property
    def table_file(self) -> Location:
        """A table is given as `text`, or as `target` if only its target side is wanted."""
        return self.files.get("text") or self.files["target"]

    def lines(self, file: Location) -> Iterator[str]:
        return read_lines(file, self.encoding)

    def side_by_side(self, *files: Location) -> Iterator[tuple[str, ...]]:
        """Yield the files' lines side by side, and refuse files of unequal length."""
        return read_aligned(files, self.encoding)

    def each_text(self, location: Location, dropped: Counter[str] | None = None) -> Iterator[tuple[str, Iterator[str]]]:
        """Yield the name and the lines of every file in a folder or archive. `dropped` is as in `text_lines`."""
        return ((name, text_lines(stream, name, self.encoding, dropped)) for name, stream in each_file(location))

    def tidied(self, texts: Iterable[str]) -> list[str]:
        return [tidy(text, self.repairs) for text in texts]


@dataclass(frozen=True)
class Format:
    """A format of corpora. Each format's module defines one, and `registry.py` lists it."""

    name: str
    """The value of the config's `format` key and of `--format`."""
    files: Sequence[set[str]]
    """The sets of file roles, such as `source` and `target`, that make a complete source."""
    read: Callable[[Reading], Rows]
    recognises: Callable[[str], bool] | None = None
    """Tells from a file's name whether it is in this format. With None, the user must name the format."""
    may_hold_paragraphs: bool = False
    """True if users often put a paragraph where a sentence belongs, so that reading should warn of it."""
    refuses_two_files: bool = False
    """True if a source and a target file that are named like this format are a mistake, rather than plain lines."""
    has_films: bool = False
    """True if document ids may name OpenSubtitles films, which a test set can then select by year and rank."""
    languages: tuple[str, str] | None = None
    """The source and target language, if the format can hold no others."""


def suffixes(file_name: str) -> list[str]:
    return [suffix.lower() for suffix in PurePath(file_name).suffixes]


def extension(file_name: str) -> str:
    """The last suffix that is not that of an archive or a compression: `.csv` for `corpus.CSV.gz`."""
    return next((suffix for suffix in reversed(suffixes(file_name)) if suffix not in _PACKINGS), "")


def as_document(identifier: str | None, segments: Iterable[Segment]) -> Rows:
    """Yield the segments as one document, followed by a boundary.

    This is for formats whose markup gives the boundaries. Blank segments are dropped, so that they do not end the
    document.
    """
    yield from ((identifier, segment) for segment in segments if any(side.strip() for side in segment))
    yield BOUNDARY
