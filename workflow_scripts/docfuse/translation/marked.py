"""A segment as one string, in which a character stands for each mark. Text can then be cut and searched as text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from docfuse.formats.segments import Atom, Content, Inline, Point, Span

# Unicode reserves these characters for a program's own use. One that occurs in a user's text becomes an atom.
ATOM, SYMBOL, OPEN, CLOSE, POINT, SPACE, STOP = MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5\ufdd6"
MARK = re.compile(f"[{MARKS}]")


@dataclass(frozen=True)
class Literal:
    """The markup of a mark that was found inside a string, and that goes back into one."""

    text: str
    closing: str = ""
    """The end tag, for a span."""


class Symbol(Atom):
    """An atom that is no word, such as an emoji. At either end of a sentence, the model need not see it."""


@dataclass(frozen=True)
class Marked:
    text: str
    marks: dict[int, Any]
    """By its place in the text: each atom, each point, and each span, at both its ends."""

    @classmethod
    def of(cls, content: Content) -> "Marked":
        return cls.joined(_pieces(content))

    @classmethod
    def joined(cls, pieces: Iterable[tuple[str, Any]]) -> "Marked":
        """Each piece is text with None, or a mark's character with the mark."""
        texts, marks, size = [], {}, 0
        for text, mark in pieces:
            if mark is not None:
                marks[size] = mark
            texts.append(text)
            size += len(text)
        return cls("".join(texts), marks)

    def pieces(self, start: int, end: int) -> Iterator[tuple[str, Any]]:
        for found in MARK.finditer(self.text, start, end):
            yield self.text[start : found.start()], None
            yield found[0], self.marks[found.start()]
            start = found.end()
        yield self.text[start:end], None

    def part(self, start: int, end: int) -> "Marked":
        return Marked.joined(self.pieces(start, end))

    def pairs(self) -> dict[int, int]:
        """For each end of a span, the place of its other end, if the text holds both."""
        opened, pairs = [], dict[int, int]()
        for place in self.marks:
            if self.text[place] == OPEN:
                opened.append(place)
            elif self.text[place] == CLOSE and opened:
                pairs |= {opened[-1]: place, place: opened.pop()}
        return pairs


def _pieces(content: Content) -> Iterator[tuple[str, Any]]:
    for inline in content:
        if isinstance(inline, str):
            yield inline, None
        elif isinstance(inline, Span):
            yield OPEN, inline
            yield from _pieces(inline.content)
            yield CLOSE, inline
        elif isinstance(inline, Point):
            yield STOP if inline.ends_sentence else SPACE if inline.is_space else POINT, inline
        else:
            yield SYMBOL if isinstance(inline, Symbol) else ATOM, inline


def as_content(pieces: Iterable[tuple[str, Any]]) -> Content:
    """The tree that the pieces stand for. Literal marks become text again, and neighbouring strings are joined."""
    levels: list[list[Inline]] = [[]]
    for text, mark in pieces:
        if mark is None:
            levels[-1].append(text)
        elif isinstance(mark.markup, Literal):
            levels[-1].append(mark.markup.closing if text == CLOSE else mark.markup.text)
        elif text == OPEN:
            levels.append([])
        elif text == CLOSE:
            inner = _joined(levels.pop())
            levels[-1].append(Span(mark.markup, inner))
        elif isinstance(mark.markup, Whole):
            levels[-1] += as_content(_pieces([mark.markup.span]))
        else:
            levels[-1].append(mark)
    return _joined(levels[0])


@dataclass(frozen=True)
class Whole:
    """The markup of an atom or a point that stands for a span without words."""

    span: Span


def _joined(content: list[Inline]) -> list[Inline]:
    result: list[Inline] = []
    texts: list[str] = []
    for inline in [*content, None]:
        if isinstance(inline, str):
            texts.append(inline)
            continue
        result += [each for each in ("".join(texts), inline) if each]
        texts = []
    return result
