"""Turns a request's texts into segments, and their translations back into texts."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from docfuse.corpus.sentences import split_sentences
from docfuse.formats import html, xml_text
from docfuse.formats.segments import Content, Inline, Parsed, Point, Segment, Span, plain_text
from docfuse.server.edges import with_edges_of

CONTEXT_SENTENCES = 16  # more than a model reads, since the sentences that it reads have a context too

_LINE_END = re.compile(r"(\r\n?|\n)")
_LINE_BREAK = re.compile(r"(?<!\s)([^\S\r\n]*[\r\n]\s*)")


@dataclass(frozen=True)
class Order:
    """What a request asks for, whatever its protocol."""

    texts: Sequence[str]
    context: str = ""
    """It comes before each of the texts."""
    formality: str | None = None
    markup: Literal["html", "xml"] | None = None
    ignored: Collection[str] = ()
    """The elements that are not translated."""
    splits: bool | None = None
    """Whether punctuation ends a sentence. By default the server's options decide."""
    splits_lines: bool = True
    """Whether a line break ends a sentence."""
    keeps_edges: bool = False
    """True if a translation must not gain a first capital or a final full stop that its source lacks."""


@dataclass(frozen=True)
class _Break:
    """The markup of a line break, with the white space around it."""

    text: str


def context_segments(context: str, language: str) -> list[Segment]:
    sentences = [each for line in context.splitlines() for each in split_sentences(line, language) if each]
    return [Segment([sentence]) for sentence in sentences[-CONTEXT_SENTENCES:]]


class Text:
    """One text of an order."""

    def __init__(self, text: str, order: Order) -> None:
        self._order, self._parsed = order, _parse(text, order)
        self.segments = [
            replace(segment, content=list(_with_breaks(segment.content, order.splits_lines)), splits=order.splits)
            for segment in self._parsed.segments
        ]

    def written(self, translations: Sequence[Content], languages: tuple[str, str]) -> str:
        """The translated text, given the translation of each segment."""
        contents = [_without_breaks(content) for content in translations]
        if self._order.keeps_edges:
            sources = (plain_text(segment.content).strip() for segment in self.segments)
            contents = [with_edges_of(*pair, languages) for pair in zip(sources, contents, strict=True)]
        return b"".join(self._parsed.write(iter(contents))).decode()


def _parse(text: str, order: Order) -> Parsed:
    if order.markup:
        return (html if order.markup == "html" else xml_text).parse_text(text, order.ignored)
    pieces = _LINE_END.split(text) if order.splits_lines else [text]

    def write(translations: Iterator[Content]) -> Iterator[bytes]:
        for content, end in zip(translations, [*pieces[1::2], ""], strict=True):
            yield (plain_text(content) + end).encode()

    return Parsed([Segment([line], number) for number, line in enumerate(pieces[::2], 1)], write)


def _with_breaks(content: Content, ends_sentence: bool) -> Iterator[Inline]:
    """Make a mark of each line break. In a string, the pipeline would guess whether it ends a sentence."""
    for inline in content:
        if isinstance(inline, str):
            for place, part in enumerate(_LINE_BREAK.split(inline)):
                yield Point(_Break(part), is_space=True, ends_sentence=ends_sentence) if place % 2 else part
        elif isinstance(inline, Span):
            yield Span(inline.markup, list(_with_breaks(inline.content, ends_sentence)))
        else:
            yield inline


def _without_breaks(content: Content) -> Content:
    def restored(inline: Inline) -> Inline:
        if isinstance(inline, Span):
            return Span(inline.markup, _without_breaks(inline.content))
        return inline.markup.text if isinstance(inline, Point) and isinstance(inline.markup, _Break) else inline

    return list(map(restored, content))
