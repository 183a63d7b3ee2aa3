"""Reads XML with lxml, as a stream of elements. No entity is expanded, and no other file or address is opened."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any, TypeAlias

from docfuse.errors import UserError
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.text import decompressed

Element: TypeAlias = Any
"""An lxml element. lxml is imported only when a file is parsed, which keeps planning fast."""

_BLOCK = 1 << 16
_DECLARED_ENCODING = re.compile(rb"""<\?xml\s[^>]*encoding\s*=\s*["']([\w.-]+)""")


class Malformed(UserError):
    """The file is not well-formed XML. A corpus of many files may drop it and go on."""


def elements(raw: IO[bytes], name: object, tag: str) -> Iterator[Element]:
    """Yield the outermost elements with this tag, ignoring namespaces. Each is valid until the next is asked for."""
    depth = unit_depth = unit_end = 0
    for size, events in _parse(raw, name):
        for event, element in events:
            if event == "start":
                depth += 1
                _prepare(element, depth, name)
                if not unit_depth and element.tag == tag:
                    unit_depth = depth
                continue
            if depth == unit_depth:
                unit_depth, unit_end = 0, size
                _refuse_entities((node for node in element.iter() if not isinstance(node.tag, str)), name)
                yield element
            if not unit_depth and element.getprevious() is not None:
                del element.getparent()[0]  # so that memory does not grow with the file
            depth -= 1
        if size - unit_end > limits.DOCUMENT:
            raise UserError(f"{name} has over {limits.DOCUMENT:,} characters without a whole <{tag}>; split it")


def _prepare(element: Element, depth: int, name: object) -> None:
    """Check an element that has just begun, and take the namespace off its tag."""
    if depth > limits.XML_DEPTH:
        raise UserError(f"{name} nests XML elements more than {limits.XML_DEPTH} deep, which is refused")
    if depth == 1 and (definitions := element.getroottree().docinfo.internalDTD):
        _refuse_entities(definitions.iterentities(), name)
    if "}" in element.tag or ":" in element.tag:
        element.tag = re.split("[}:]", element.tag)[-1]


def _refuse_entities(entities: Iterator[Any], name: object) -> None:
    for entity in entities:
        raise UserError(f"{name} has the entity &{entity.name};, and only XML's own are read; write its text out")


def _parse(raw: IO[bytes], name: object) -> Iterator[tuple[int, Iterator[tuple[str, Element]]]]:
    """After each block of the file, yield the number of characters read so far and the parser's new events."""
    from lxml import etree

    # `recover` lets an undeclared namespace prefix pass, which does no harm here. Fatal errors are raised below.
    options = {"recover": True, "huge_tree": True, "remove_comments": True, "remove_pis": True}
    parser = etree.XMLPullParser(("start", "end"), encoding="utf-8", resolve_entities=False, no_network=True, **options)
    with decompressed(raw, name) as stream:
        # Python decodes, because lxml refuses encoding names that Python's XML writers declare, such as `latin-1`.
        declared = _DECLARED_ENCODING.match(start := stream.peek(200))
        encoding, size = declared[1].decode() if declared else json.detect_encoding(start), 0
        try:
            for text in codecs.iterdecode(iter(lambda: stream.read(_BLOCK), b""), encoding):
                parser.feed(text.encode())
                yield (size := size + len(text)), parser.read_events()
                _raise_fatal(parser)
            parser.close()
            _raise_fatal(parser)
        except (etree.XMLSyntaxError, LookupError, ValueError) as error:
            raise Malformed(
                f"{name} is not well-formed XML ({error}); check the source's `format`, and the encoding that "
                "the file's first line declares"
            ) from error
        yield size, parser.read_events()


def _raise_fatal(parser: Any) -> None:
    for error in parser.feed_error_log.filter_from_fatals():
        raise ValueError(f"{error.message.strip()}: line {error.line}, column {error.column}")
