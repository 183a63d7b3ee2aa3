"""Finds where the text of each block stands in the file's lines, and leaves a gap there."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any
from urllib.parse import unquote

from markdown_it.token import Token

from docfuse.formats import html
from docfuse.formats.markdown.inlines import Inlines
from docfuse.formats.markdown.syntax import is_text, parser
from docfuse.formats.markdown.writing import Writer
from docfuse.formats.plumbing import html_tree, limits
from docfuse.formats.plumbing.markup import Element, quoted, too_deep
from docfuse.formats.plumbing.template import Gap, Piece, Template, joined
from docfuse.formats.segments import Parsed

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?=\S|\s*[\w-]+:)(?:.*\n)*?(?:---|\.\.\.)[ \t]*\n|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+[ \t]*\n"
)
_HEADING_ID = re.compile(r" \{[#:.][^{}]*\}\Z")
_FRAGMENT = re.compile(r"""[(\s"'<]#([^\s()"'<>]+)""")


class _File:
    def __init__(self, text: str, name: object, languages: tuple[str, str]) -> None:
        self.template, self._text, self._name = Template(name), text, name
        self._lines = text.split("\n")
        self._offsets = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._page = html.Page(self.template, text, languages)
        self._references: dict[str, Any] = {}
        self._writer = Writer(self._references, "&nbsp;" if "&nbsp;" in text else "\xa0")
        self._inlines = Inlines(self.template, self._page, self._writer)
        self._linked, self._slugs = set(map(unquote, _FRAGMENT.findall(text))), Counter[str]()
        self._kept: list[str] = []
        """The HTML element that is not translated and is still open, once for each level that it is nested."""
        self._pieces: list[Piece] = []
        self._position = 0

    def pieces(self) -> list[Piece]:
        front = found[0] if (found := _FRONT_MATTER.match(self._text)) else ""
        body = "\n" * front.count("\n") + self._text[len(front) :]
        tokens = parser().parse(body, {"references": self._references})
        for before, token in pairwise([Token("", "", 0), *tokens]):
            if not token.map:
                continue
            if max(each.level for each in (token, *(token.children or []))) > limits.XML_DEPTH:
                raise too_deep(self._name, token.map[0] + 1)
            if token.type == "html_block":
                self._html(token, token.map[0])
            elif token.type == "definition":
                self._definition(token, *token.map)
            elif token.type == "inline" and token.content and not self._kept:
                self._inline(before, token, token.map[0])
        return [*self._pieces, self._text[self._position :]]

    def _replace(self, start: int, end: int, piece: Piece) -> None:
        self._pieces += [self._text[self._position : start], piece]
        self._position = end

    def _place(self, content: str, line: int) -> tuple[int, int, str]:
        """Return where a block's content starts and ends, and what a further line of it must start with."""
        own = content.split("\n")
        first, last = own[0].lstrip(" \t"), own[-1].lstrip(" \t")
        head = self._lines[line][: self._lines[line].rindex(first)]
        end = line + len(own) - 1
        prefix = re.sub(r"[^>\s]", " ", head)
        if len(own) > 1:
            second = self._lines[line + 1]
            prefix = min(prefix, second[: second.rindex(own[1].lstrip(" \t"))], key=len) if own[1].strip() else prefix
        return self._offsets[line] + len(head), self._offsets[end] + self._lines[end].rindex(last) + len(last), prefix

    def _inline(self, before: Token, token: Token, line: int) -> None:
        content, children, anchor = token.content, token.children or [], ""
        if before.type in ("th_open", "td_open"):
            source = content.replace("|", "\\|")
            start = self._text.index(source, max(self._position, self._offsets[line]))
            end, escapes = start + len(source), {"|": "\\|"}
            starts_row = self._text.find("|", self._offsets[line], start) < 0
            kind = "paragraph" if starts_row else "cell"
        elif before.type == "heading_open" and before.markup.startswith("#"):
            after_marker = self._offsets[line] + self._lines[line].index(before.markup) + len(before.markup)
            start = self._text.index(content, after_marker)
            end, escapes, kind = start + len(content), {}, "heading"
        elif before.type in ("heading_open", "paragraph_open"):
            start, end, prefix = self._place(content, line)
            escapes, kind = {"\n": f"\n{prefix}"}, "paragraph"
            if before.markup == "-" and "|" not in content:  # over a line of dashes, even `\|` makes a table
                escapes["|"] = "&#124;"
        else:
            return
        if before.type == "heading_open":
            if (found := _HEADING_ID.search(content)) and children[-1].content.endswith(found[0]):
                children[-1].content, end = children[-1].content.removesuffix(found[0]), end - len(found[0])
            else:
                anchor = self._anchor(children)
        count = len(self.template.gaps)
        gap = self.template.gap(self._inlines.content(children, line + 1), line + 1, partial(self._writer, kind=kind))
        self._change(start, end, [anchor, gap], self.template.gaps[count:], escapes)

    def _change(self, start: int, end: int, piece: Piece, gaps: Sequence[Gap], escapes: dict[str, str]) -> None:
        """Replace a block only if one of its gaps gets another text."""

        def write() -> str:
            if not any(gap.is_changed for gap in gaps):
                return self._text[start:end]
            text = joined(piece).translate(str.maketrans(escapes))
            return f"{text} " if text.endswith("\\") and self._text[end] == "|" else text

        self._replace(start, end, write)

    def _anchor(self, tokens: Sequence[Token]) -> str:
        """If the file links to a heading by the name that GitHub gives it, return an anchor with that name."""
        text = "".join(token.content for token in tokens if is_text(token) or token.type == "code_inline")
        slug = re.sub(r"[^\w -]", "", text.strip().lower()).replace(" ", "-")
        self._slugs[slug] += 1
        slug += f"-{self._slugs[slug] - 1}" if self._slugs[slug] > 1 else ""
        is_needed = slug in self._linked and not any(quoted(slug) in token.content for token in tokens)
        return f"<a id={quoted(slug)}></a>" if is_needed else ""

    def _definition(self, token: Token, first: int, after: int) -> None:
        """Translate the title of a link's definition. One that leads nowhere is the usual way to write a comment."""
        if token.meta["title"] and token.meta["url"] not in ("", "#"):
            start, end = self._offsets[after - 1] - 1, self._offsets[after] - 1
            start += after - 1 == first
            self._replace(start, end, self._inlines.with_title(self._text[start:end], after))

    def _html(self, token: Token, line: int) -> None:
        content, count = token.content.strip(" \t\n"), len(self.template.gaps)
        if not self._kept:
            start, end, _ = self._place(content, line)
            piece = self._page.whole(html_tree.parse_html(content, self._name, line + 1))
            indent = len(token.content) - len(token.content.lstrip(" "))
            prefix = re.sub(r"[^>\s]", " ", self._text[self._offsets[line] : start].removesuffix(" " * indent))
            self._change(start, end, piece, self.template.gaps[count:], {"\n": f"\n{prefix}"})
        for tag in html_tree.tokens(content):
            if not isinstance(tag, Element) or html_tree.is_empty(tag):
                continue
            if tag.start and (tag.name in self._kept[:1] or not (self._kept or self._page.translates_content(tag))):
                self._kept.append(tag.name)
            elif tag.end and tag.name in self._kept[:1]:
                self._kept.pop()
        if self._kept[:1] in (["p"], ["li"]):  # their end tags may be left out
            self._kept.clear()


def parse_markdown(text: str, name: object, languages: tuple[str, str]) -> Parsed:
    file = _File(text, name, languages)
    return file.template.parsed(file.pieces())
