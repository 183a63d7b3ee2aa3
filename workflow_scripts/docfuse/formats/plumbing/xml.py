"""Reads XML as a stream of elements. No entity is expanded, and no other file or address is opened.

The parser is the standard library's expat rather than lxml. lxml refuses files that expat reads: those with an
undeclared namespace prefix, or with a Python name for their encoding such as `latin_1`. With the same limits enforced,
it also takes about 40% longer on TMX and on OPUS's XML.
"""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from docfuse.errors import UserError
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.text import decompressed

_BLOCK = 1 << 16
_WIDE = {b"\xff\xfe": "utf-16-le", b"<\x00": "utf-16-le", b"\xfe\xff": "utf-16-be", b"\x00<": "utf-16-be"}
# The second alternative is U+FFFE and U+FFFF as UTF-8 looks in Latin-1.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|\xef\xbf[\xbe\xbf]")
_REFERENCES = re.compile("(?:&#(?:x[0-9a-fA-F]{1,8}|[0-9]{1,10});)+")
# What the next block may complete: a reference, with the first half of a character before it; or a character's bytes.
_UNFINISHED = re.compile("(?:(?:&#(?:x0*[dD][89abAB]..|5[56]...);)?(?:&#?\\w*)?|\xef\xbf?)\\Z")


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


def _mended(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Replace the characters that XML forbids, raw or as references, by a control character that it allows.

    Tidying then makes a space of it, and counts the sentence. Latin-1 passes any encoding through that extends ASCII.
    """
    first = next(blocks, b"")
    encoding = _WIDE.get(first[:2], "latin-1")
    rest = ""
    for text in codecs.iterdecode(chain([first], blocks), encoding, "surrogatepass"):
        text, rest = rest + text, ""
        if unfinished := _UNFINISHED.search(text, max(0, len(text) - 64)):
            text, rest = text[: unfinished.start()], unfinished[0]
        yield _REFERENCES.sub(_mended_references, _FORBIDDEN.sub("\x7f", text)).encode(encoding, "surrogatepass")
    yield rest.encode(encoding)


def _mended_references(run: re.Match[str]) -> str:
    """Mend a run of character references. Some tools write a character as the two halves of its UTF-16 form."""
    codes = [int(code[1:], 16) if code[0] == "x" else int(code) for code in run[0][2:-1].split(";&#")]
    text = "".join(chr(code) if code <= 0x10FFFF else "\x7f" for code in codes)
    joined = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    return "".join("\x7f" if _FORBIDDEN.match(sign) else f"&#{ord(sign)};" for sign in joined)


def elements(raw: IO[bytes], name: object, tag: str, mends: bool = False) -> Iterator[Element]:
    """Yield the outermost elements with this tag, ignoring namespace prefixes.

    With `mends`, control characters do not make the file malformed.
    """
    builder, parser, pending = _Builder(name, tag), expat.ParserCreate(), 0
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.text
    parser.EntityDeclHandler = parser.SkippedEntityHandler = builder.entity
    with decompressed(raw, name) as stream:
        blocks: Iterator[bytes] = iter(partial(stream.read, _BLOCK), b"")
        blocks = filter(None, _mended(blocks)) if mends else blocks
        while True:
            try:
                parser.Parse(block := next(blocks, b""), not block)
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
