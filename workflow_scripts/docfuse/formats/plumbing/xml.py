"""Reads XML as a stream of elements. No entity is expanded, and no other file or address is opened.

The parser is the standard library's expat rather than lxml. lxml refuses files that expat reads: those with an
undeclared namespace prefix, or with a Python name for their encoding such as `latin_1`. With the same limits enforced,
it also takes about 40% longer on TMX and on OPUS's XML.
"""

from collections.abc import Iterator
from typing import IO, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from docfuse.errors import UserError
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.text import decompressed

_BLOCK = 1 << 16


class Malformed(UserError):
    """The file is not well-formed XML. A corpus of many files may drop it and go on."""


class _Builder:
    """Receives the parser's events, and builds a tree only for the elements with the wanted tag."""

    def __init__(self, name: object, tag: str) -> None:
        self.name, self.tag, self.finished = name, tag, list[Element]()
        self._tree: TreeBuilder | None = None
        self._depth = self._root = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.XML_DEPTH:
            raise UserError(f"{self.name} nests XML elements more than {limits.XML_DEPTH} deep, which is refused")
        if not self._tree and _local(tag) == self.tag:
            self._tree, self._root = TreeBuilder(), self._depth
        if self._tree:
            self._tree.start(_local(tag), attributes)

    def end(self, tag: str) -> None:
        if self._tree:
            element = self._tree.end(_local(tag))
            if self._depth == self._root:
                self._tree = None
                self.finished.append(element)
        self._depth -= 1

    def text(self, text: str) -> None:
        if self._tree:
            self._tree.data(text)

    def entity(self, entity: str, *details: object) -> NoReturn:
        raise UserError(f"{self.name} has the entity &{entity};, and only XML's own are read; write its text out")


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


def elements(raw: IO[bytes], name: object, tag: str) -> Iterator[Element]:
    """Yield the outermost elements with this tag, ignoring namespace prefixes."""
    builder, parser, pending = _Builder(name, tag), expat.ParserCreate(), 0
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.text
    parser.EntityDeclHandler = parser.SkippedEntityHandler = builder.entity
    with decompressed(raw, name) as stream:
        while True:
            try:
                parser.Parse(block := stream.read(_BLOCK), not block)
            except (expat.ExpatError, LookupError, ValueError) as error:
                raise Malformed(
                    f"{name} is not well-formed XML ({error}); check the source's `format`, and the encoding that "
                    "the file's first line declares"
                ) from error
            pending = 0 if builder.finished else pending + len(block)
            if pending > limits.DOCUMENT:
                raise UserError(f"{name} has over {limits.DOCUMENT:,} bytes without a whole <{tag}>; split it")
            yield from builder.finished
            builder.finished.clear()
            if not block:
                return
