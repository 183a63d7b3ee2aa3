"""A tree for HTML and XML in which every node keeps its source, so that a file can be written back byte for byte.

lxml and ElementTree write a whole file anew, with other quotes, entities, prefixes and empty elements. So XML is read
with expat, which tells where each tag begins. No entity is expanded, and no other file or address is opened.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn
from xml.parsers import expat

from docfuse.errors import UserError
from docfuse.formats.plumbing import limits

ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*("[^"]*"?|'[^']*'?|[^\s>]*))?""")

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class Text:
    raw: str
    text: str | None
    """With entities undone. None for what is not text, such as a comment."""
    line: int = 0


@dataclass(slots=True, eq=False)
class Element:
    name: str
    attributes: dict[str, str]
    line: int = 0
    start: str = ""
    end: str = ""
    """Empty if the source has no end tag."""
    children: list["Element | Text"] = field(default_factory=list)

    @property
    def local(self) -> str:
        """The name without its namespace prefix."""
        return self.name.rpartition(":")[2]

    @property
    def raw(self) -> str:
        return self.start + "".join([child.raw for child in self.children]) + self.end

    @property
    def text(self) -> str:
        return "".join([child.text or "" for child in self.children])

    def elements(self, local: str | None = None) -> Iterator["Element"]:
        """The child elements, or those with this name."""
        return (child for child in self.children if isinstance(child, Element) and local in (None, child.local))

    def first(self, local: str) -> "Element | None":
        return next(self.elements(local), None)


Node = Element | Text


def escape(text: str) -> str:
    """Write text for HTML or XML, without the characters that XML forbids."""
    text = _FORBIDDEN.sub("", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\r", "&#13;")


def quoted(value: str, quote: str = '"') -> str:
    return quote + escape(value).replace(quote, "&quot;" if quote == '"' else "&#39;") + quote


def attributes_in(start: str) -> Iterator[re.Match[str]]:
    """Yield a match for each attribute of a start tag, with the name and the quoted value as groups."""
    matches = ATTRIBUTE.finditer(start, 1)
    next(matches, None)
    return matches


def with_attributes(start: str, values: dict[str, str]) -> str:
    """Set attributes in a start tag, and leave the rest of it as it is."""
    for name, value in values.items():
        if found := next((each for each in attributes_in(start) if each[1] == name), None):
            start = f"{start[: found.start()]}{name}={quoted(value)}{start[found.end() :]}"
        else:
            end = len(start[:-1].removesuffix("/").rstrip())
            start = f"{start[:end]} {name}={quoted(value)}{start[end:]}"
    return start


def too_deep(name: object, line: int) -> UserError:
    return UserError(f"{name}, line {line}: the markup is nested more than {limits.XML_DEPTH} deep, which is refused")


class _Builder:
    """Builds the tree from expat's events. The source of each event reaches up to the next event."""

    def __init__(self, data: bytes, name: object) -> None:
        self.root = Element("", {})
        self.parser = parser = expat.ParserCreate("utf-8")
        self._data, self._name, self._stack = data, name, [self.root]
        self._owner: tuple[Node, str] = (self.root, "start")
        self._offset = 0
        self._texts: list[str] = []
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = lambda: self._text("")
        parser.CommentHandler = parser.ProcessingInstructionHandler = self._other
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._entity

    def hand_over(self, node: Node, part: str, offset: int) -> None:
        """End the previous event's source at `offset`, where that of the next one begins."""
        owner = self._owner[0]
        setattr(owner, self._owner[1], self._data[self._offset : offset].decode())
        if self._texts and isinstance(owner, Text):
            owner.text, self._texts = "".join(self._texts), []
        self._owner, self._offset = (node, part), offset

    def _add(self, node: Node, part: str) -> None:
        self.hand_over(node, part, self.parser.CurrentByteIndex)
        self._stack[-1].children.append(node)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._add(element := Element(name, attributes, self.parser.CurrentLineNumber), "start")
        self._stack.append(element)
        if len(self._stack) > limits.XML_DEPTH + 1:
            raise too_deep(self._name, element.line)

    def _end(self, name: str) -> None:
        self.hand_over(self._stack.pop(), "end", self.parser.CurrentByteIndex)

    def _text(self, text: str) -> None:
        if not self._texts:
            self._add(Text("", "", self.parser.CurrentLineNumber), "raw")
        self._texts.append(text)

    def _other(self, *details: str) -> None:
        self._add(Text("", None), "raw")

    def _entity(self, entity: str, *details: Any) -> NoReturn:
        raise UserError(
            f"{self._name}, line {self.parser.CurrentLineNumber}: of entities, only XML's own are read; write out the "
            f"text of &{entity};"
        )


def parse_xml(data: bytes, name: object) -> Element:
    """Parse XML in UTF-8. The result is an element without a name, which holds the root and all around it."""
    builder = _Builder(data, name)
    try:
        builder.parser.Parse(data, True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise UserError(f"{name}, line {error.lineno}: this is not well-formed XML ({reason}); correct it") from error
    builder.hand_over(builder.root, "end", len(data))
    return builder.root
