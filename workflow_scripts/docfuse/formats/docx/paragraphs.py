"""Turns Word's paragraphs into segments and back.

Word cuts a paragraph into runs, often for no visible reason. Runs with the same formatting are joined. The formatting
that most of the text has is the paragraph's own, and any other is a span.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from docfuse.formats.plumbing.markup import Element, Node, Text, escape, quoted
from docfuse.formats.plumbing.template import (
    End,
    Piece,
    Start,
    Template,
    flat,
    partners,
    with_line_breaks,
    with_strings_joined,
)
from docfuse.formats.segments import Atom, Content, Inline, Point, Span

_NAMESPACE = re.compile(r"wordprocessingml/(?:2006/)?main$")
_CODE_STYLE = re.compile(r"(?i)(?:source|inline|html)?(?:code|verbatim|preformatted)(?:char|block|text)?")
_CONTAINERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "sdtContent", "dir", "bdo")
_OBJECTS = ("drawing", "pict", "object", "AlternateContent", "sym", "ruby", "pgNum", "oMath", "oMathPara", "fldSimple")
_CHARACTERS = {"noBreakHyphen": "\u2011", "softHyphen": "", "lastRenderedPageBreak": ""}
_AFTER_LANGUAGE = ("eastAsianLayout", "specVanish", "oMath", "rPrChange")


@dataclass(frozen=True)
class _Text:
    text: str
    properties: str


@dataclass(frozen=True)
class _Wrapper:
    """The markup of a span: tags around its runs, if any, and the formatting of its text."""

    start: Piece
    end: Piece
    properties: str


@dataclass(frozen=True)
class _FieldMark:
    """A field's start, the end of its instruction, or its end."""

    kind: str
    piece: Piece


_Settled = _Text | Span | Atom | Point
_Item = _Settled | _FieldMark


class Part:
    """One XML part of the package, such as the body or the footnotes."""

    def __init__(self, template: Template, tree: Element, language: str, paragraphs: int) -> None:
        self.paragraphs = paragraphs
        """How many paragraphs of the package have been seen."""
        self._template, self._language = template, language
        declared = (key for key, value in next(tree.elements()).attributes.items() if _NAMESPACE.search(value))
        prefix = next((key.partition(":")[2] for key in sorted(declared, reverse=True)), "w")
        self._w = f"{prefix}:" if prefix else ""

    def whole(self, node: Node) -> Piece:
        """The pieces of a node, with a gap for each paragraph in it, such as those of a text box."""
        if isinstance(node, Text) or node.local in ("del", "moveFrom", "pPr"):
            return node.raw
        if node.name == f"{self._w}p":
            return self._paragraph(node)
        return [node.start, list(map(self.whole, node.children)), node.end]

    def _is_code(self, properties: Element | None) -> bool:
        style = properties and (properties.first("pStyle") or properties.first("rStyle"))
        return bool(style and _CODE_STYLE.fullmatch(style.attributes.get(f"{self._w}val", "")))

    def _paragraph(self, paragraph: Element) -> Piece:
        self.paragraphs += 1
        number, properties, count = self.paragraphs, paragraph.first("pPr"), len(self._template.gaps)
        if self._is_code(properties):
            return paragraph.raw
        children = [child for child in paragraph.elements() if child is not properties]
        content, main = self._content([item for child in children for item in self._items(child)])
        source = [child.raw for child in children] if count == len(self._template.gaps) else None
        gap = self._template.gap(content, number, partial(self._write, main=main), source)
        return [paragraph.start, properties.raw if properties else "", gap, paragraph.end]

    def _items(self, element: Element) -> Iterator[_Item]:
        name = element.local
        if element.name == f"{self._w}r":
            yield from self._run(element)
        elif name in _CONTAINERS or (name == "fldSimple" and "HYPERLINK" in element.start):
            yield self._container(element, element.start, element.end)
        elif name != "proofErr":
            yield Atom(self.whole(element), element.text) if name in _OBJECTS else Point(self.whole(element))

    def _container(self, element: Element, start: str, end: str) -> _Item:
        """A hyperlink, a tracked insertion or a content control. One that shows stored data is not translated."""
        own = "".join(child.raw for child in element.elements() if child.local.endswith("Pr"))
        inner = [child for child in element.elements() if not child.local.endswith("Pr")]
        if re.search(r"\b(?:dataBinding|citation|date|dropDownList)\b", own):
            return Atom(element.raw, element.text)
        if element.local == "sdt" and len(inner) == 1:
            return self._container(inner[0], start + own + inner[0].start, inner[0].end + end)
        return self._wrapped([item for child in inner for item in self._items(child)], start + own, end)

    def _wrapped(self, items: list[_Item], start: Piece, end: Piece) -> Span | Atom | Point:
        content, main = self._content(items)
        if any(isinstance(inline, str | Span) for inline in content):
            return Span(_Wrapper(start, end, main), content)
        kind = Atom if any(isinstance(inline, Atom) for inline in content) else Point
        return kind([start, self._write(content, main), end])

    def _run(self, run: Element) -> Iterator[_Item]:
        given = run.first("rPr")
        if self._is_code(given) and not run.first("fldChar"):
            yield Atom(run.raw, "".join(child.text for child in run.elements("t")))
            return
        properties = self._in_target_language(given)
        for child in run.elements():
            name = child.local
            if name == "t" or name in _CHARACTERS:
                text = _CHARACTERS.get(name, child.text)
                yield from [_Text(re.sub("[\t\r\n]", " ", text), properties)] if text else []
            elif child is not given:
                yield self._mark(child, [run.start, given.raw if given else "", self.whole(child), run.end])

    def _mark(self, element: Element, piece: Piece) -> _Item:
        name = element.local
        if name == "fldChar":
            return _FieldMark(element.attributes.get(f"{self._w}fldCharType", ""), piece)
        if name == "instrText":
            return _FieldMark("link" if "HYPERLINK" in element.text else "instruction", piece)
        if name in ("br", "cr") and element.attributes.get(f"{self._w}type", "textWrapping") == "textWrapping":
            return Point(piece, is_space=True, ends_sentence=True)
        if name in ("br", "tab", "ptab"):
            return Point(piece, ends_sentence=True)
        is_in_text = name in _OBJECTS and not any(x.first("anchor") for x in (element, *_grandchildren(element)))
        return Atom(piece) if is_in_text else Point(piece)

    def _in_target_language(self, properties: Element | None) -> str:
        """A run's formatting, with the language in which Word is to check its spelling."""
        w, given = self._w, list(properties.elements()) if properties else []
        kept = [each for each in given if each.local not in ("lang", "noProof") and not _is_font_hint(each)]
        place = next((n for n, x in enumerate(kept) if x.local in _AFTER_LANGUAGE or x.name != w + x.local), len(kept))
        raws = [each.raw for each in kept]
        raws.insert(place, f"<{w}lang {w}val={quoted(self._language)}/>" if w else "")
        return f"<{w}rPr>{''.join(raws)}</{w}rPr>"

    def _with_fields(self, items: list[_Item]) -> Iterator[_Settled]:
        """Make each field one item: a span if it is a link, and an atom otherwise, since Word computes its text."""
        ends = {"begin": Start(None), "end": End(None)}
        partner = partners([ends.get(item.kind) if isinstance(item, _FieldMark) else None for item in items])
        index = 0
        while index < len(items):
            item, last = items[index], partner.get(index, index)
            field = items[index : last + 1]
            kinds = [each.kind if isinstance(each, _FieldMark) else "" for each in field]
            if last == index:
                yield Point(item.piece) if isinstance(item, _FieldMark) else item
            elif "separate" in kinds and "link" in kinds[: (result := kinds.index("separate") + 1)]:
                yield self._wrapped(field[result:-1], self._unchanged(field[:result]), self._unchanged(field[-1:]))
            else:
                yield Atom(self._unchanged(field), "".join(each.text for each in field if isinstance(each, _Text)))
            index = last + 1

    def _unchanged(self, items: Sequence[_Item]) -> Piece:
        return [
            item.piece
            if isinstance(item, _FieldMark)
            else self._text(item.text, item.properties)
            if isinstance(item, _Text)
            else self._write([item], "")
            for item in items
        ]

    def _content(self, given: list[_Item]) -> tuple[list[Inline], str]:
        """Return the content, and the formatting that most of its own text has."""
        items = list(self._with_fields(given))
        lengths = Counter[str]()
        for item in items:
            if isinstance(item, _Text):
                lengths[item.properties] += len(item.text)
        main = max(lengths, key=lengths.__getitem__, default=self._in_target_language(None))
        content: list[Inline] = []
        for properties, group in groupby(items, lambda item: item.properties if isinstance(item, _Text) else main):
            inlines = with_strings_joined(x.text if isinstance(x, _Text) else x for x in group)
            content += inlines if properties == main else [Span(_Wrapper("", "", properties), inlines)]
        return with_line_breaks(with_strings_joined(content)), main

    def _text(self, text: str, properties: str) -> str:
        w, text = self._w, escape(re.sub("[\t\r\n]", " ", text))
        inside = f'<{w}t xml:space="preserve">{text}</{w}t>'
        inside = inside.replace("\u2011", f'</{w}t><{w}noBreakHyphen/><{w}t xml:space="preserve">')
        return f"<{w}r>{properties}{inside}</{w}r>"

    def _write(self, content: Content, main: str) -> Piece:
        pieces: list[Piece] = []
        formats = [main]
        for item in flat(content):
            if isinstance(item, Start):
                formats.append(item.markup.properties)
                pieces.append(item.markup.start)
            elif isinstance(item, End):
                formats.pop()
                pieces.append(item.markup.end)
            else:
                pieces.append(self._text(item, formats[-1]) if isinstance(item, str) else item.markup)
        return pieces


def _grandchildren(element: Element) -> Iterator[Element]:
    return (grandchild for child in element.elements() for grandchild in child.elements())


def _is_font_hint(element: Element) -> bool:
    """True for font settings that name no font. Word adds them to single characters."""
    return element.local == "rFonts" and all(name.endswith("hint") for name in element.attributes)
