"""Reads HTML, however sloppy, into a tree whose nodes keep their source.

lxml and html5lib do not tell where a node stood, and writing their trees would change quotes, entities and omitted tags
all over a page. `html.parser` does not tell where an attribute stood, and before Python 3.13.4 it takes quadratic time
on unclosed tags. Each pattern here ends at the end of the text at the latest, so it never has to try again.
"""

import html
import re
from collections.abc import Iterator

from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.markup import Element, Node, Text, attributes_in, too_deep


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID = names("area base basefont br col embed frame hr img input link meta param source track wbr")
RAW_TEXT = names("script style textarea title xmp")
_ENDS_PARAGRAPH = names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre search section summary table ul xmp"
)
BLOCKS = _ENDS_PARAGRAPH | names(
    "base body caption col colgroup datalist frame frameset head html legend link meta noframes noscript optgroup "
    "option select tbody td template textarea tfoot th thead title tr"
)
_SCOPE = names("table td th caption button object template")
# For each start tag: the open elements that it ends, and those beyond which it does not look.
_IMPLIED = {
    "li": (names("li"), _SCOPE | {"ul", "ol", "menu"}),
    "a": (names("a"), _SCOPE),
    "body": (names("head"), _SCOPE),
    "option": (names("option"), names("select")),
    "optgroup": (names("option optgroup"), names("select")),
    "tr": (names("tr td th caption colgroup"), names("table")),
    **dict.fromkeys(("dt", "dd"), (names("dt dd"), _SCOPE | {"dl"})),
    **dict.fromkeys(("rt", "rp"), (names("rt rp"), names("ruby"))),
    **dict.fromkeys(("td", "th"), (names("td th"), names("table"))),
    **dict.fromkeys(("thead", "tbody", "tfoot"), (names("thead tbody tfoot tr td th caption"), names("table"))),
}
_TOKEN = re.compile(
    r"""<(?P<end>/?)(?P<name>[A-Za-z][^\s/>]*)(?:[^>=]+|=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*))*>?"""
    r"|<!--(?:-?>|.*?(?:--!?>|\Z))|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?(?:php|=).*?(?:\?>|\Z)|<[!?/][^>]*>?|\Z",
    re.DOTALL,
)


def unescape(text: str) -> str:
    """`html.unescape`, which fails on a character's number that has thousands of digits."""
    return html.unescape(re.sub(r"&#\d{20,};?", "\ufffd", text))


def attribute_value(quoted: str | None) -> str:
    value = quoted or ""
    return unescape(value[1:].removesuffix(value[0]) if value.startswith(("'", '"')) else value)


def is_empty(element: Element) -> bool:
    """True for a void element, and for one that closes itself as in XHTML."""
    if element.name in VOID or not element.start.endswith("/>"):
        return element.name in VOID
    return all(found.end() < len(element.start) - 1 for found in attributes_in(element.start))


def tokens(text: str, line: int = 1) -> Iterator[Node]:
    """Yield the texts and the tags. A tag is an element with either a start or an end."""
    position = 0
    while position < len(text):
        found = _TOKEN.search(text, position)
        assert found
        if before := text[position : found.start()]:
            yield Text(before, unescape(before), line)
        line += before.count("\n")
        raw, name, position = found[0], (found["name"] or "").lower(), found.end()
        if not name or not raw.endswith(">"):
            yield from [Text(raw, None, line)] if raw else []
        elif found["end"]:
            yield Element(name, {}, line, end=raw)
        else:
            attributes = {each[1].lower(): attribute_value(each[2]) for each in reversed(list(attributes_in(raw)))}
            yield (element := Element(name, attributes, line, start=raw))
            if name in RAW_TEXT and not is_empty(element):
                end = re.compile(rf"</{name}[\s/>]|\Z", re.IGNORECASE).search(text, position)
                assert end
                inside, position = text[position : end.start()], end.start()
                yield Text(inside, unescape(inside) if name == "title" else None, line)
                raw += inside
        line += raw.count("\n")


def _end_implied(stack: list[Element], ended: frozenset[str], scope: frozenset[str]) -> None:
    for depth in range(len(stack) - 1, 0, -1):
        if stack[depth].name in ended:
            del stack[depth:]
        elif stack[depth].name in scope:
            return


def parse_html(text: str, name: object, line: int = 1) -> Element:
    """The result is an element without a name. An end tag that ends nothing is an element without a start."""
    stack = [Element("", {})]
    for node in tokens(text, line):
        if isinstance(node, Element) and node.start:
            if node.name in _IMPLIED:
                _end_implied(stack, *_IMPLIED[node.name])
            if node.name in _ENDS_PARAGRAPH:
                _end_implied(stack, names("p"), _SCOPE)
            stack[-1].children.append(node)
            if not is_empty(node):
                stack.append(node)
            if len(stack) > limits.XML_DEPTH + 1:
                raise too_deep(name, node.line)
        elif isinstance(node, Element) and (depth := _ended_by(node, stack)):
            stack[depth].end = node.end
            del stack[depth:]
        else:
            stack[-1].children.append(node)
    return stack[0]


def _ended_by(tag: Element, stack: list[Element]) -> int:
    """The depth of the element that an end tag ends, or 0. A stray inline tag does not end the block around it."""
    for depth in range(len(stack) - 1, 0, -1):
        if stack[depth].name == tag.name:
            return depth
        if tag.name not in BLOCKS and stack[depth].name in _SCOPE:
            break
    return 0
