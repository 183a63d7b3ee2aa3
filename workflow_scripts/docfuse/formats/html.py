"""HTML and XHTML, as whole pages or as fragments. The text between two block tags is a segment."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from html.entities import html5
from itertools import groupby

from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.declarations import XML_ENCODING, declared_text, declaring_utf8, language_of
from docfuse.formats.plumbing.html_tree import BLOCKS, attribute_value, names, parse_html, unescape
from docfuse.formats.plumbing.markup import Element, Node, Text, attributes_in, escape, quoted
from docfuse.formats.plumbing.template import (
    Piece,
    Template,
    has_words,
    with_line_breaks,
    with_strings_joined,
    written,
)
from docfuse.formats.segments import Atom, Content, DocumentFormat, Inline, Input, Parsed, Point, Span, plain_text
from docfuse.garbage import without_collection

_META_CHARSET = r"""<meta\s[^<>]{0,200}?(?<![\w-])charset\s*=\s*["']?([\w.:-]+)"""
_CODE = names("script style pre code kbd samp var tt xmp svg math textarea rt rp")
_OBJECTS = names("img input embed object iframe audio video canvas picture meter progress button")
_UNSEEN = names("script style rt rp")
_CONTROLS = names("a button label")
_ATTRIBUTES = names("alt title placeholder aria-label aria-description aria-placeholder")
_DESCRIPTIONS = names("description og:title og:description twitter:title twitter:description")
_SPACE = " \t\n\r\f"
_SPACES = re.compile(f"[{_SPACE}]+")
_ENTITY = re.compile(r"(&[A-Za-z][\w.-]{0,40};)")


def _is_blank(node: Node) -> bool:
    return isinstance(node, Text) and not (node.text or "").strip()


def _has_letters(node: Node) -> bool:
    return has_words([node.text or ""])


def _text_attributes(element: Element) -> frozenset[str]:
    given = element.attributes
    if element.name == "meta":
        return names("content" if given.get("name", given.get("property", "")).lower() in _DESCRIPTIONS else "")
    if element.name == "input" and given.get("type", "").lower() in ("button", "submit", "reset"):
        return _ATTRIBUTES if "name" in given else _ATTRIBUTES | {"value"}  # with a name, the value goes to the server
    if element.name in ("option", "optgroup"):
        return _ATTRIBUTES | {"label"}
    return names("") if element.name in ("link", "style") else _ATTRIBUTES


class Page:
    """Makes the gaps for a tree of HTML. Markdown uses it for the HTML that it holds."""

    def __init__(
        self, template: Template, text: str, languages: tuple[str, str] | None, ignored: Collection[str] = ()
    ) -> None:
        self._template, self._kept = template, _CODE | {name.lower() for name in ignored}
        self._target = languages and languages[1]
        self._own_languages = {"", language_of(languages[0])} if languages else None
        self._hard_space = "&nbsp;" if "&nbsp;" in text else "\xa0"
        self._blocks: dict[Element, bool] = {}

    def translates(self, element: Element, inherited: bool = True) -> bool:
        """Tell whether an element's attributes are translated, and its content unless that is code."""
        given = element.attributes
        language = language_of(given.get("lang", given.get("xml:lang", "")))
        if self._own_languages and element.name in ("html", "body"):
            self._own_languages.add(language)
        if given.get("translate", "").lower() == "no" or "notranslate" in given.get("class", "").split():
            return False
        if given.get("translate", "no").lower() in ("yes", ""):
            return True
        return inherited and (not self._own_languages or language in self._own_languages)

    def translates_content(self, element: Element, inherited: bool = True) -> bool:
        is_wanted = element.name not in self._kept or element.attributes.get("translate", "").lower() == "yes"
        return is_wanted and self.translates(element, inherited)

    def start_tag(self, element: Element, inherited: bool = True) -> Piece:
        start = declaring_utf8(element.start, _META_CHARSET) if element.name == "meta" else element.start
        if not element.attributes or not self.translates(element, inherited):
            return start
        pieces: list[Piece] = []
        position, wanted = 0, _text_attributes(element)
        for found in attributes_in(start):
            name, raw = found[1].lower(), found[2]
            quote = "'" if raw and raw[0] == "'" else '"'
            if raw and name in wanted:
                write = partial(_attribute, quote=quote)
                value: Piece = self._template.gap([_SPACES.sub(" ", attribute_value(raw))], element.line, write, raw)
            elif raw and name in ("lang", "xml:lang") and self._target and self.translates_content(element):
                value = quoted(self._target.replace("_", "-"), quote)
            else:
                continue
            pieces += [start[position : found.start(2)], value]
            position = found.end(2)
        return [*pieces, start[position:]]

    def _is_block(self, node: Node) -> bool:
        if isinstance(node, Text):
            return False
        if node not in self._blocks:
            holds_block = node.name not in ("svg", "math") and any(map(self._is_block, node.children))
            self._blocks[node] = node.name in BLOCKS or holds_block
        return self._blocks[node]

    def whole(self, node: Node, inherited: bool = True) -> Piece:
        """The pieces of a node that is no part of a sentence around it."""
        if isinstance(node, Text):
            return node.raw
        pieces = [self.start_tag(node, inherited)]
        translates = self.translates_content(node, inherited)
        for is_block, group in groupby(node.children, self._is_block):
            nodes = list(group)
            if is_block or not translates or _stand_alone(nodes):
                pieces += [self.whole(child, translates) for child in nodes]
            else:
                pieces.append(self._paragraph(nodes))
        return [*pieces, node.end]

    def _paragraph(self, nodes: list[Node]) -> Piece:
        first, last = nodes[0], nodes[-1]
        before = first.raw[: len(first.raw) - len(first.raw.lstrip(_SPACE))] if isinstance(first, Text) else ""
        nodes[0] = Text(first.raw[len(before) :], first.text, first.line) if isinstance(first, Text) else first
        last, after = nodes[-1], ""
        if isinstance(last, Text):
            after = last.raw[len(last.raw.rstrip(_SPACE)) :]
            nodes[-1] = Text(last.raw.removesuffix(after), last.text, last.line)
        content, source = self._content(nodes)
        line = first.line + before.count("\n")
        return [before, self._template.gap(content, line, partial(written, escape=self._escape), source), after]

    def _escape(self, text: str) -> str:
        return escape(text).replace("\xa0", self._hard_space)

    def _content(self, nodes: list[Node]) -> tuple[Content, Piece]:
        """Return the content of inline nodes, and their source with gaps for the attributes."""
        content: list[Inline] = []
        source: list[Piece] = []
        for node in nodes:
            if isinstance(node, Text):
                content += _texts(node)
                source.append(node.raw)
            elif self.translates_content(node) and node.children and node.end and node.name not in _OBJECTS:
                start = self.start_tag(node)
                inner, raw = self._content(node.children)
                content.append(Span((start, node.end), inner))
                source += [start, raw, node.end]
            elif self.translates_content(node) and node.children and not node.end:
                start = self.start_tag(node)
                inner, raw = self._content(node.children)
                content += [Point(start), *inner]
                source += [start, raw]
            else:
                source.append(piece := self.whole(node))
                content.append(mark(node, piece))
        return _spaced(with_line_breaks(with_strings_joined(content))), source


def mark(element: Element, piece: object) -> Atom | Point:
    """The mark for an element that has no words for the sentence. `with_line_breaks` settles what a `br` is."""
    if element.name == "br":
        return Point(piece, is_space=True, ends_sentence=True)
    if element.name in _OBJECTS or (element.children and element.name not in _UNSEEN):
        return Atom(piece, _SPACES.sub(" ", element.text))
    return Point(piece)


def _attribute(content: Content, quote: str) -> str:
    return quoted(plain_text(content), quote)


def _texts(node: Text) -> Iterator[Inline]:
    """An entity that HTML lacks is one of XHTML's or a template's own, and is kept."""
    if node.text is None:
        yield (Atom if node.raw.startswith(("<?", "<![CDATA[")) else Point)(node.raw)
        return
    for number, part in enumerate(_ENTITY.split(node.raw)):
        is_unknown = number % 2 and part[1:] not in html5
        yield Atom(part, part) if is_unknown else _SPACES.sub(" ", unescape(part))


def _spaced(content: list[Inline]) -> list[Inline]:
    """A line break takes the place of a space, so the spaces beside it become part of its markup."""
    for index, inline in enumerate(content):
        if isinstance(inline, Point) and (inline.is_space or inline.ends_sentence):
            markup = [inline.markup]
            if index and isinstance(before := content[index - 1], str):
                content[index - 1] = before.rstrip(" ")
            if isinstance(after := next(iter(content[index + 1 : index + 2]), None), str) and after.startswith(" "):
                content[index + 1] = after.lstrip(" ")
                markup.append("\n")
            content[index] = Point(markup, inline.is_space, inline.ends_sentence)
    return with_strings_joined(content)


def _stand_alone(nodes: list[Node]) -> bool:
    """True if the nodes form no sentence together: one element by itself, or a row of links or buttons."""
    seen = [node for node in nodes if not _is_blank(node)]
    if len(seen) == 1:
        return isinstance(seen[0], Element)
    return all(isinstance(node, Element) and node.name in _CONTROLS for node in seen if _has_letters(node))


def _parse(text: str, name: object, languages: tuple[str, str] | None, ignored: Collection[str] = ()) -> Parsed:
    template = Template(name)
    tree = parse_html(declaring_utf8(text, XML_ENCODING), name)
    return template.parsed(Page(template, text, languages, ignored).whole(tree))


def parse_text(text: str, ignored: Collection[str] = ()) -> Parsed:
    """Parse a page or a fragment. The elements that `ignored` names are not translated, and `lang` is left alone."""
    if len(text) > limits.DOCUMENT:
        raise limits.overlong_document("the text")
    return _parse(text, "the text", None, ignored)


@without_collection()
def parse(source: Input) -> Parsed:
    return _parse(declared_text(source, f"{XML_ENCODING}|{_META_CHARSET}"), source.file, source.languages)


DOCUMENT = DocumentFormat("html", (".html", ".htm", ".xhtml"), parse)
