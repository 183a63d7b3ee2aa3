"""What a document format gives to the translator, and what it gets back.

A format parses a file into segments. A segment is a paragraph, a heading, a message or any other stretch of text that
is translated as a whole, with its inline markup as a tree. The translator never looks into `markup`. It returns the
same marks, each exactly once, among the translated text, and the format writes them again.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Union

from docfuse.errors import UserError
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.archives import Location
from docfuse.formats.plumbing.text import opened, read_lines

_OPENING = 200  # lines that are passed over at most, to recognise a format


@dataclass(frozen=True)
class Span:
    """A pair of tags. It comes back around the words that translate its own, with the same spans inside it.

    A span without words is placed as an atom is, or as a point if it is empty.
    """

    markup: Any
    content: "Content"


@dataclass(frozen=True)
class Atom:
    """Something that stands in a sentence like a word and is not translated, such as inline code or an image."""

    markup: Any
    text: str = ""
    """What it reads as, if anything."""
    may_move: bool = False
    """True for a placeholder like `%s` that need not keep its order, because the format will number it."""
    is_one: bool = False
    """True for a placeholder that will be filled in with the number 1, so that it takes a singular."""


@dataclass(frozen=True)
class Point:
    """A mark that is no part of the sentence, such as a bookmark. It comes back about as far through the text.

    Points keep their order. One at the very start or end of a segment stays there.
    """

    markup: Any
    is_space: bool = False
    """True for a line break or the gap between two cues. It takes the place of a space, in both languages."""
    ends_sentence: bool = False
    """True if the text on its two sides is translated separately, as at a tab. It then keeps its exact place."""


Inline = Union[str, Span, Atom, Point]  # noqa: UP007, since Span refers to it before it exists
Content = Sequence[Inline]
"""Strings are plain text, with all of the format's escapes undone. A writer must escape them again."""


@dataclass(frozen=True)
class Segment:
    content: Content
    """White space at its start and end comes back as it is. Any other run of white space becomes one space, except
    that a line feed or a tab in a string stays one. So a format whose line ends are only spaces makes them spaces."""
    line: int = 0
    """Where it begins in its file, for messages. A format without lines counts its paragraphs."""
    starts_document: bool = False
    """True if it must not be read in the context of the segments before it. A file's first segment never is."""
    translation: Content | None = None
    """The translation that the file has already. It serves as context, and comes back as it is."""
    settled: Mapping[str, str] = field(default_factory=dict)
    """What the user has chosen for the document that this segment starts, as in `Request.settled`."""
    splits: bool | None = None
    """Whether it is cut into sentences. By default the pipeline's setting decides."""


@dataclass(frozen=True)
class Parsed:
    """A file that is ready to be translated."""

    segments: Iterable[Segment]
    write: Callable[[Iterator[Content]], Iterator[bytes]]
    """Takes one translation for each segment, in order, and yields the translated file. It is called at most once."""


@dataclass(frozen=True)
class Input:
    """A file to translate, with the user's settings. A format reads it once, in one of three ways."""

    file: Location
    encoding: str = "utf-8"
    languages: tuple[str, str] = ("en", "de")
    docids: Location | None = None

    @cached_property
    def _reader(self) -> tuple[list[str], Iterator[str]]:
        """The lines up to `first_line`, and the others."""
        opening, others = [], read_lines(self.file, self.encoding)
        for line in others:
            opening.append(line)
            if len(opening) > _OPENING or not (line.startswith("#") or (line.strip() or "0").isdecimal()):
                break
        return opening, others

    @property
    def first_line(self) -> str:
        """The first line that is not blank, a number or a `#` comment. Looking at it takes nothing from `lines`."""
        return "".join(self._reader[0][-1:])

    @property
    def lines(self) -> Iterator[str]:
        """The lines without their ends, read as they are needed."""
        return chain(*self._reader)

    def text(self) -> str:
        """The whole text, with a line feed after each line."""
        return "".join(f"{line}\n" for line in limits.one_document(self.lines, self.file))

    def data(self) -> bytes:
        """The bytes, for a format that states its own encoding or is no text."""
        with opened(self.file) as stream:
            data = stream.read(limits.PARSED_FILE + 1)
        if len(data) > limits.PARSED_FILE:
            raise UserError(f"{self.file} has over {limits.PARSED_FILE:,} bytes; split it")
        return data


@dataclass(frozen=True)
class DocumentFormat:
    """A format that `docfuse translate` reads and writes. `documents.py` lists them."""

    name: str
    """The value of `--format`."""
    extensions: tuple[str, ...]
    """In lower case, with the full stop."""
    parse: Callable[[Input], Parsed]
    """Raises a UserError for a faulty file, so that nothing is translated in vain."""
    recognises_line: Callable[[str], object] | None = None
    """Recognises the format by `Input.first_line`, whatever the file's name."""
    unit: str = "line"
    """What `Segment.line` counts."""


def plain_text(content: Content) -> str:
    """The text as a reader sees it, without any markup."""
    return "".join(map(_plain_text, content))


def _plain_text(inline: Inline) -> str:
    if isinstance(inline, Span):
        return plain_text(inline.content)
    if isinstance(inline, Point):
        return " " * (inline.is_space or inline.ends_sentence)
    return inline if isinstance(inline, str) else inline.text
