"""Writes the inline content of one block.

Whether `*` or `_` is markup depends on all that stands around it. So the plainest spelling is tried first, and the
parser itself says whether it still means the same. The last spelling, with HTML for emphasis, always does.
"""

import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from docfuse.formats.markdown.syntax import parser, shape_of
from docfuse.formats.plumbing.template import End, Piece, Start, flat, joined, with_strings_joined
from docfuse.formats.segments import Content, Inline, Point, Span

_SPECIAL = r"[*`\[\]~$]|\\(?![^\W_])|(?<![^\W_])_|_(?![^\W_])|<(?=\S|\Z)|&(?=#?\w+;)|!\Z"
_ESCAPED = re.compile(_SPECIAL)
_ESCAPED_BUT_ADDRESSES = re.compile(rf"(https?://[\w./~?=#%&+:-]*[^\W_])|{_SPECIAL}")
# What starts another block, a task or an alert at the start of a line. A backslash goes where the match ends.
_STARTS_BLOCK = re.compile(
    r"\d{1,9}(?=[.)](?:\s|$))|[|: ]+(?=-[-|: ]*$)|(?=#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|[-=_*+][-=_*+|: ]*$|```|~~~)|"
    r"(?=\[[ xX]\]|\[!\w+\]|:::|!!!|\?\?\?)"
)
_UNSAFE_AFTER_BREAK = re.compile(r"<(?!a\b|img\b|https?:)|\$\$|\[\^|\{[{%:]|```")
_KINDS = {"\0code_inline\0": "`", "\0math_inline\0": "$", "\0math_inline_double\0": "$"}
_HTML = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~": "del", "~~": "del"}


@dataclass(frozen=True)
class Mark:
    """The markup of an atom or a point, or of one end of a span."""

    piece: Piece
    shape: str
    is_emphasis: bool = False


_Item = str | tuple[Mark, bool]
"""A text, or a mark with whether it ends a span."""
SOFT_BREAK = Mark("\n", "\0softbreak\0")


def _is_space(inline: Inline) -> bool:
    return inline.isspace() if isinstance(inline, str) else isinstance(inline, Point) and inline.is_space


def _edges(content: list[Inline]) -> tuple[list[Inline], list[Inline], list[Inline]]:
    """Split off the spaces and line breaks at both ends."""
    parts: list[Inline] = []
    for inline in content:
        parts += filter(None, re.split(r"(\A\s+|(?<!\s)\s+\Z)", inline)) if isinstance(inline, str) else [inline]
    places = [index for index, inline in enumerate(parts) if not _is_space(inline)]
    start, end = (places[0], places[-1] + 1) if places else (0, 0)
    return parts[:start], parts[start:end], parts[end:]


def _tight(content: Content) -> list[Inline]:
    """Move spaces out of the ends of emphasis, where Markdown allows none."""
    found: list[Inline] = []
    for inline in content:
        if not isinstance(inline, Span):
            found.append(inline)
        elif inline.markup[0].is_emphasis:
            before, inner, after = _edges(_tight(inline.content))
            found += [*before, *[Span(inline.markup, inner)] * bool(inner), *after]
        else:
            found.append(Span(inline.markup, _tight(inline.content)))
    return with_strings_joined(found)


def _items(content: Content) -> list[_Item]:
    """Flatten content. No line is empty, or has spaces at an end."""
    found: list[_Item] = []
    is_line_start = True
    for item in flat(_edges(_tight(content))[1]):
        if isinstance(item, str):
            text = re.sub(r"[ \t\r\n\0]+", " ", item)
            if text := text.lstrip(" ") if is_line_start else text:
                found.append(text)
                is_line_start = False
            continue
        mark = item.markup[isinstance(item, End)] if isinstance(item, Start | End) else item.markup
        if is_break := mark.shape in (SOFT_BREAK.shape, "\0hardbreak\0"):
            if is_line_start:
                found += [] if mark is SOFT_BREAK else [(Mark("\\\n", mark.shape), False)]
                continue
            if isinstance(found[-1], str):
                found[-1] = found[-1].rstrip(" ")
        found.append((mark, isinstance(item, End)))
        is_line_start = is_break
    return found


def _without_risky_breaks(items: list[_Item]) -> Iterator[_Item]:
    """A soft break becomes a space where the next line would start another block."""
    for item, after in zip(items, [*items[1:], ""], strict=False):
        if isinstance(item, str) or item[0] is not SOFT_BREAK:
            yield item
        elif isinstance(after, str):
            yield " " if _STARTS_BLOCK.match(after) else item
        else:
            yield " " if _UNSAFE_AFTER_BREAK.match(joined(after[0].piece)) else item


def _kept_apart(items: Iterable[_Item]) -> Iterator[_Item]:
    """Put a space between two code spans, and between a formula and a digit or another formula."""
    before = " "
    for item in items:
        if isinstance(item, str):
            first, last = ("0" if end.isdigit() else " " for end in (item[:1], item[-1:]))
        else:
            first = last = _KINDS.get(item[0].shape, " ")
        if before + first in ("``", "$$", "$0", "0$"):
            yield " "
        yield item
        before = last


def _backslashed(pattern: re.Pattern[str]) -> Callable[[str], str]:
    return lambda text: pattern.sub(lambda found: found[0] if found.lastindex else f"\\{found[0]}", text)


def _as_html(marker: str, is_end: bool) -> str:
    return f"<{'/' * is_end}{_HTML[marker]}>"


_SPELLINGS: list[tuple[Callable[[str], str], Callable[[str, bool], str]]] = [
    (str, lambda marker, _: marker),
    (_backslashed(_ESCAPED_BUT_ADDRESSES), lambda marker, _: marker),
    (_backslashed(_ESCAPED_BUT_ADDRESSES), lambda marker, _: marker.replace("_", "*")),
    (_backslashed(_ESCAPED), _as_html),
]


@dataclass(frozen=True)
class Writer:
    """Writes the blocks of one file."""

    references: dict[str, Any]
    hard_space: str

    def __call__(self, content: Content, kind: str) -> str:
        """`kind` is `paragraph`, `heading`, `cell`, or `label` for an image's description."""
        items = list(_kept_apart(_without_risky_breaks(_items(content))))
        shape = "".join(item if isinstance(item, str) else item[0].shape for item in items)
        for spelling in _SPELLINGS:
            text = self._spelled(items, kind, *spelling)
            if spelling is _SPELLINGS[-1] or self._shape(text, kind) == shape:
                break
        return text

    def _spelled(
        self,
        items: list[_Item],
        kind: str,
        escape: Callable[[str], str],
        emphasis: Callable[[str, bool], str],
    ) -> str:
        pieces = ["\n"]
        for item in items:
            if isinstance(item, str):
                text = escape(item).replace("\xa0", self.hard_space)
                if kind == "paragraph" and pieces[-1].endswith("\n") and (found := _STARTS_BLOCK.match(text)):
                    text = f"{found[0]}\\{text[found.end() :]}"
                elif escape is not str and pieces[-1].endswith("]") and text.startswith(("(", ":")):
                    text = f"\\{text}"
            else:
                text = joined(item[0].piece)
                text = emphasis(text, item[1]) if item[0].is_emphasis else text
            pieces.append(text)
        text = "".join(pieces[1:])
        return re.sub(r"(^|\s)(#+$)", r"\1\\\2", text) if kind == "heading" else text

    def _shape(self, text: str, kind: str) -> str | None:
        environment = {"references": ChainMap({}, self.references)}
        if kind == "paragraph":
            tokens = parser().parse(text, environment)
            if [token.type for token in tokens] != ["paragraph_open", "inline", "paragraph_close"]:
                return None
            return shape_of(tokens[1].children or [])
        if kind == "label":
            tokens = parser().parseInline(f"![{text}]()", environment)[0].children or []
            return shape_of(tokens[0].children or []) if len(tokens) == 1 else None
        return shape_of(parser().parseInline(text, environment)[0].children or [])
