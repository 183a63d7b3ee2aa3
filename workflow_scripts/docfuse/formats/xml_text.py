"""Text with XML tags of any vocabulary, as a translation server receives it.

An element that stands beside text is part of that text's sentence. Any other element is translated by itself.
"""

import re
from collections.abc import Collection
from functools import partial

from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.declarations import XML_ENCODING, declaring_utf8
from docfuse.formats.plumbing.markup import Element, Node, Text, escape, parse_xml
from docfuse.formats.plumbing.template import Piece, Template, written
from docfuse.formats.segments import Atom, Inline, Parsed, Point, Span

_NAME = "the text"
_PROLOG = re.compile(r"(?:\s*<\?xml\s[^>]*>)?(?:\s*<!DOCTYPE[^>[]*>)?")


class _Fragment:
    def __init__(self, ignored: Collection[str]) -> None:
        self.template, self._ignored = Template(_NAME), frozenset(ignored)

    def _is_kept(self, element: Element) -> bool:
        return bool({element.name, element.local} & self._ignored) or element.attributes.get("translate") == "no"

    def inside(self, element: Element) -> Piece:
        nodes = element.children
        source = [node.raw for node in nodes]
        if self._is_kept(element):
            return source
        if any(isinstance(node, Text) and (node.text or "").strip() for node in nodes):
            content = list(map(self._inline, nodes))
            return self.template.gap(content, element.line, partial(written, escape=escape), source)
        return [node.raw if isinstance(node, Text) else [node.start, self.inside(node), node.end] for node in nodes]

    def _inline(self, node: Node) -> Inline:
        if isinstance(node, Text):
            return Point(node.raw) if node.text is None else node.text
        if self._is_kept(node) or not node.children:
            return Atom(node.raw, node.text)
        return Span((node.start, node.end), list(map(self._inline, node.children)))


def parse_text(text: str, ignored: Collection[str] = ()) -> Parsed:
    """Parse a document or a fragment. The elements that `ignored` names are not translated."""
    if len(text) > limits.DOCUMENT:
        raise limits.overlong_document(_NAME)
    prolog = found[0] if (found := _PROLOG.match(text)) else ""
    wrapped = "<docfuse>" + text[len(prolog) :] + "</docfuse>"
    (root,) = parse_xml(b"\n" * prolog.count("\n") + wrapped.encode(errors="surrogatepass"), _NAME).elements()
    fragment = _Fragment(ignored)
    return fragment.template.parsed([declaring_utf8(prolog, XML_ENCODING), fragment.inside(root)])
