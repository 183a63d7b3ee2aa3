"""XML as a stream of elements. No entity is declared or loaded, so a file reaches nothing outside itself."""

from collections.abc import Collection, Iterator
from typing import IO, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from docfuse.errors import UserError
from docfuse.formats import limits
from docfuse.formats.lines import decompressed

_BLOCK = 1 << 16


class Malformed(UserError):
    """A corpus of many files may drop this one."""


class _Builder:
    def __init__(self, name: object, tags: Collection[str]) -> None:
        self.name, self.tags, self.finished = name, tags, list[Element]()
        self._tree: TreeBuilder | None = None
        self._depth = self._root = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.XML_DEPTH:
            raise UserError(f"{self.name} nests XML elements more than {limits.XML_DEPTH} deep, which is refused")
        if not self._tree and _local(tag) in self.tags:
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


def elements(raw: IO[bytes], name: object, tags: Collection[str]) -> Iterator[Element]:
    """The outermost elements with those tags."""
    builder, parser, pending = _Builder(name, tags), expat.ParserCreate(), 0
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
                raise UserError(f"{name} has over {limits.DOCUMENT:,} bytes without a whole <{min(tags)}>; split it")
            yield from builder.finished
            builder.finished.clear()
            if not block:
                return
