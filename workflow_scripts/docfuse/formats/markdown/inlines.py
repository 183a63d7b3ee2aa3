"""Turns the inline tokens of one block into a segment's content."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from docfuse.formats import html
from docfuse.formats.markdown.syntax import is_text, shape_of, source_of
from docfuse.formats.markdown.writing import SOFT_BREAK, Mark, Writer
from docfuse.formats.plumbing import html_tree
from docfuse.formats.plumbing.markup import Element
from docfuse.formats.plumbing.template import End, Piece, Start, Template, has_words, nested, partners, with_line_breaks
from docfuse.formats.segments import Atom, Content, Inline, Point, Span, plain_text

_TITLE = re.compile(r"""(?<=\s)(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\((?:[^()\\]|\\.)*\))(?=\s*\Z)""")


def _title(content: Content) -> str:
    text = " ".join(plain_text(content).split())
    return '"' + re.sub(r'["\\]|&(?=#?\w+;)', r"\\\g<0>", text) + '"'


def _tag(token: Token) -> Element | None:
    found = next(html_tree.tokens(token.content)) if token.type == "html_inline" else None
    return found if isinstance(found, Element) else None


def _groups(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Yield each token by itself, or a pair of tokens with all between them."""
    start = depth = 0
    for index, token in enumerate(tokens):
        if not (depth := depth + token.nesting):
            yield tokens[start : index + 1]
            start = index + 1


def _pairing(token: Token) -> Start | End | None:
    tag = _tag(token)
    if not tag or html_tree.is_empty(tag) or tag.name in html_tree.BLOCKS - {"pre"}:
        return None
    return Start(tag, tag.name) if tag.start else End(tag, tag.name)


def _verbatim(tokens: Sequence[Token]) -> Atom:
    source = tokens[-1].meta["source"] if tokens[0].type == "link_open" else "".join(map(source_of, tokens))
    text = "".join(token.content for token in tokens if token.type not in ("html_inline", "image"))
    return Atom(Mark(source, shape_of(tokens)), text)


def _html_span(start: Start, content: Content, end: End) -> Inline:
    if content:
        return Span((start.markup, end.markup), content)
    return Point(Mark([start.markup.piece, end.markup.piece], start.markup.shape + end.markup.shape))


class Inlines:
    """Reads the blocks of one file. Titles, descriptions and attributes become segments of their own."""

    def __init__(self, template: Template, page: html.Page, writer: Writer) -> None:
        self._template, self._page, self._writer = template, page, writer

    def content(self, tokens: Sequence[Token], line: int) -> list[Inline]:
        groups = list(_groups(tokens))
        tags = [_pairing(group[0]) for group in groups]
        partner = partners(tags)
        items: list[Inline | Start | End] = []
        index = 0
        while index < len(groups):
            tag, last = tags[index], index
            if isinstance(tag, Start) and index in partner and not self._page.translates_content(tag.markup):
                last = partner[index]
                items.append(_verbatim([token for group in groups[index : last + 1] for token in group]))
            elif tag:
                items.append(type(tag)(self._html(tag.markup, groups[index][0], line), tag.name))
            else:
                items.append(self._inline(groups[index], line))
            index = last + 1
        return with_line_breaks(nested(items, _html_span))

    def _html(self, tag: Element, token: Token, line: int) -> Mark:
        tag.line = line
        return Mark(self._page.start_tag(tag) if tag.start else tag.end, shape_of([token]))

    def _inline(self, group: Sequence[Token], line: int) -> Inline:
        first = group[0]
        if is_text(first):
            return first.content.replace("\t", " ")
        if first.type == "softbreak":
            return Point(SOFT_BREAK, is_space=True)
        if first.type == "image":
            return self._image(first, line)
        if first.nesting and first.markup != "autolink":
            return self._span(group, line)
        mark = Mark(source_of(first), shape_of(group))
        if first.type == "hardbreak":
            return Point(mark, is_space=True, ends_sentence=True)
        if tag := _tag(first):
            mark = self._html(tag, first, line)
            return Point(mark, ends_sentence=True) if tag.name in html_tree.BLOCKS else html.mark(tag, mark)
        return Point(mark) if first.type in ("html_inline", "footnote_ref") else _verbatim(group)

    def _span(self, group: Sequence[Token], line: int) -> Inline:
        first, last, count = group[0], group[-1], len(self._template.gaps)
        content, shapes = self.content(group[1:-1], line), (shape_of([first]), shape_of([last]))
        if first.type != "link_open":
            return Span(tuple(Mark(first.markup, shape, is_emphasis=True) for shape in shapes), content)
        target = self._target(last, "title" in first.attrs, line)
        if has_words(content) or count < len(self._template.gaps):
            return Span((Mark("[", shapes[0]), Mark(["]", target], shapes[1])), content)
        return _verbatim(group)

    def _image(self, token: Token, line: int) -> Atom:
        content = self.content(token.children or [], line)
        label = self._template.gap(content, line, partial(self._writer, kind="label"), token.meta["label"])
        return Atom(Mark(["![", label, "]", self._target(token, "title" in token.attrs, line)], shape_of([token])))

    def _target(self, token: Token, has_title: bool, line: int) -> Piece:
        """What follows a link's text. Where the text was the reference too, the reference is now spelled out."""
        target: str = token.meta["target"]
        if target in ("", "[]"):
            return f"[{' '.join(token.meta['label'].split())}]"
        return [self.with_title(target[:-1], line), ")"] if has_title and target[0] == "(" else target

    def with_title(self, source: str, line: int) -> Piece:
        """Make a gap for the title at the end of a link's target or definition."""
        if not (found := _TITLE.search(source)):
            return source
        title = self._template.gap([" ".join(unescapeAll(found[0][1:-1]).split())], line, _title, found[0])
        return [source[: found.start()], title, source[found.end() :]]
