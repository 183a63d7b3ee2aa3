"""XLIFF 1.2 and 2. A source without a target gets one, which is marked as machine-made."""

import re
from collections.abc import Iterator
from functools import partial

from docfuse.errors import UserError
from docfuse.formats.plumbing.declarations import XML_ENCODING, check_target_language, declared_text, declaring_utf8
from docfuse.formats.plumbing.markup import Element, Node, Text, escape, parse_xml, with_attributes
from docfuse.formats.plumbing.template import End, Piece, Start, Template, laid_out, nested, written
from docfuse.formats.segments import Atom, Content, DocumentFormat, Inline, Input, Parsed, Point, Span
from docfuse.garbage import without_collection

MACHINE_MADE = {
    1: {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"},
    2: {"state": "translated", "subState": "docfuse:machine-translated"},
}
"""By version: the attributes of a new target in XLIFF 1, and of its segment in XLIFF 2."""

_NEW = ("new", "needs-translation", "initial")
_STRUCTURE = ("", "xliff", "file", "body", "group", "unit", "trans-unit", "segment")
_PAIRS = ("g", "pc", "mrk")
# The elements that start or end a pair by themselves: the pair's kind, and the attributes that may identify it.
_STARTS = {"bx": ("x", "rid", "id"), "bpt": ("pt", "rid", "id"), "sc": ("c", "id"), "sm": ("m", "id")}
_ENDS = {"ex": ("x", "rid", "id"), "ept": ("pt", "rid", "id"), "ec": ("c", "startRef"), "em": ("m", "startRef")}
# Angular writes a pair of tags as two single codes.
_ANGULAR_PAIR = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")


def _translates(element: Element, inherited: bool) -> bool:
    if element.attributes.get("mtype") == "protected":
        return False
    return {"yes": True, "no": False}.get(element.attributes.get("translate", ""), inherited)


def _is_empty(element: Element) -> bool:
    """True if a target holds nothing, or only the empty marks of its segments."""
    return not element.text.strip() and all(child.local == "mrk" and _is_empty(child) for child in element.elements())


def _is_done(source: Element, target: Element | None, state: str | None) -> bool:
    return bool(target and not _is_empty(target) and not (state in _NEW and target.text.split() == source.text.split()))


def _readable(element: Element) -> str:
    """The text without the native codes that some inline elements hold."""
    nodes = (node for node in element.children if isinstance(node, Text) or node.local in _PAIRS)
    return "".join(_readable(node) if isinstance(node, Element) else node.text or "" for node in nodes)


def _on_one_line(element: Element) -> str:
    return " ".join(_readable(element).split())


def _segments(element: Element) -> Iterator[Element]:
    """The marks that divide a source or target of XLIFF 1 into segments."""
    for child in element.elements():
        yield from [child] if child.attributes.get("mtype") == "seg" else _segments(child)


def _pieces(element: Element, replaced: dict[Element, Piece]) -> list[Piece]:
    """The element's children, with some of its descendants replaced."""
    return [
        node.raw if isinstance(node, Text) else replaced.get(node) or [node.start, _pieces(node, replaced), node.end]
        for node in element.children
    ]


def _span(start: Start, content: Content, end: End) -> Inline:
    return Span((start.markup, end.markup), content) if content else Atom([start.markup, end.markup])


class _File:
    def __init__(self, source: Input, version: int) -> None:
        self.template, self._source, self._version = Template(source.file), source, version
        self._language = source.languages[1].replace("_", "-")
        self._protected: set[str] = set()
        """The ids of the open `sm` marks that forbid translation. They may reach over a unit's segments."""

    def whole(self, node: Node, translates: bool = True, keeps_spaces: bool = False) -> Piece:
        if isinstance(node, Text) or node.local not in _STRUCTURE:
            return node.raw
        translates, keeps_spaces = _translates(node, translates), _keeps_spaces(node, keeps_spaces)
        if node.local in ("trans-unit", "segment"):
            return self._unit(node, translates, keeps_spaces)
        start = node.start
        if node.local == "file":
            self.template.start_document()
        if node.local == ("file" if self._version == 1 else "xliff"):
            start = self._with_language(node, "target-language" if self._version == 1 else "trgLang")
        self._protected.clear()
        return [start, [self.whole(child, translates, keeps_spaces) for child in node.children], node.end]

    def _with_language(self, element: Element, attribute: str) -> str:
        given = element.attributes.get(attribute, "")
        check_target_language(given, self._source, element.line)
        self._language = given or self._language
        return element.start if given else with_attributes(element.start, {attribute: self._language})

    def _unit(self, unit: Element, translates: bool, keeps_spaces: bool) -> Piece:
        """Translate a `trans-unit` of XLIFF 1 or a `segment` of XLIFF 2."""
        source, target = unit.first("seg-source") or unit.first("source"), unit.first("target")
        if not source:
            raise UserError(f"{self._source.file}, line {unit.line}: this <{unit.name}> has no <source>; add it")
        if target:
            check_target_language(target.attributes.get("xml:lang", ""), self._source, target.line)
        if _is_empty(source) or not (translates or 'translate="yes"' in source.raw.replace("'", '"')):
            return unit.raw
        inside = self._target(unit, source, target, translates, _keeps_spaces(source, keeps_spaces))
        if inside is None:
            return unit.raw
        name = source.name.removesuffix(source.local) + "target"
        start = target.start.removesuffix("/>").removesuffix(">").rstrip() + ">" if target else f"<{name}>"
        attributes = {key: value for key, value in source.attributes.items() if key.startswith(("xml:space", "xmlns"))}
        if "xml:lang" in source.attributes:
            attributes["xml:lang"] = self._language
        attributes |= MACHINE_MADE[1] if self._version == 1 else {}
        new: Piece = [with_attributes(start, attributes), inside, f"</{name}>"]
        before = unit.children[max(unit.children.index(source) - 1, 0)]
        indent = before.raw if before.raw.isspace() else ""
        replaced: dict[Element, Piece] = {target: new} if target else {source: [source.raw, indent, new]}
        start = with_attributes(unit.start, MACHINE_MADE[2]) if self._version == 2 else unit.start
        return [start, _pieces(unit, replaced), unit.end]

    def _target(
        self, unit: Element, source: Element, target: Element | None, translates: bool, keeps_spaces: bool
    ) -> Piece | None:
        """Return the content of the new target, or None if the one that is there stays."""
        state = (unit if self._version == 2 or not target else target).attributes.get("state")
        given = {mark.attributes.get("mid"): mark for mark in _segments(target)} if target else {}
        marks = list(_segments(source))
        if not marks or (not given and _is_done(source, target, state)):
            return self._translation(source, target, state, translates, keeps_spaces)
        replaced: dict[Element, Piece] = {}
        is_new = False
        for mark in marks:
            old = given.get(mark.attributes.get("mid"))
            new = self._translation(mark, old, state, translates, keeps_spaces)
            replaced[mark] = old.raw if old and new is None else [mark.start, new or "", mark.end]
            is_new = is_new or (new is not None and not _is_empty(mark))
        return _pieces(source, replaced) if is_new else None

    def _translation(
        self, source: Element, target: Element | None, state: str | None, translates: bool, keeps_spaces: bool
    ) -> Piece | None:
        if target and _is_done(source, target, state):
            self.template.context([_on_one_line(source)], [_on_one_line(target)], source.line)
            return None
        return self._gap(source, keeps_spaces) if translates else self._kept(source, keeps_spaces)

    def _gap(self, element: Element, keeps_spaces: bool) -> Piece:
        count = len(self.template.gaps)
        content = self._content(element, keeps_spaces)
        source = [child.raw for child in element.children] if count == len(self.template.gaps) else None
        return self.template.gap(content, element.line, partial(written, escape=escape), source)

    def _kept(self, element: Element, keeps_spaces: bool) -> Piece:
        """The children of an element that is not translated, with gaps for the text that is, such as a sub-flow."""
        replaced: dict[Element, Piece] = {}
        for child in element.elements():
            is_text = _translates(child, child.local == "sub" and element.local not in _PAIRS)
            replaced[child] = [child.start, (self._gap if is_text else self._kept)(child, keeps_spaces), child.end]
        return _pieces(element, replaced)

    def _content(self, element: Element, keeps_spaces: bool) -> Content:
        items: list[Inline | Start | End] = []
        for node in element.children:
            if isinstance(node, Element):
                items.append(self._inline(node, keeps_spaces))
            elif node.text is None:
                items.append(Point(node.raw))
            elif self._protected:
                items.append(Atom(node.raw, node.text))
            else:
                items += laid_out(node.text, escape) if keeps_spaces else _unwrapped(node.text)
        return nested(items, _span)

    def _inline(self, element: Element, keeps_spaces: bool) -> Inline | Start | End:
        name, given = element.local, element.attributes
        if name in _PAIRS and element.children and _translates(element, True):
            if given.get("canReorder", "yes") == "yes":
                return Span((element.start, element.end), self._content(element, keeps_spaces))
            return Point([element.start, self._gap(element, keeps_spaces), element.end], ends_sentence=True)
        piece = [element.start, self._kept(element, keeps_spaces), element.end]
        if name == "sm" and not _translates(element, True):
            self._protected.add(given.get("id", ""))
        elif name == "em":
            self._protected.discard(given.get("startRef", ""))
        if given.get("canReorder", "yes") != "yes" or name == "it":
            return Point(piece)
        if name in _STARTS or name in _ENDS:
            kind, *keys = _STARTS.get(name) or _ENDS[name]
            identity = kind, next((given[key] for key in keys if key in given), None)
            return Start(piece, identity) if name in _STARTS else End(piece, identity)
        if found := _ANGULAR_PAIR.fullmatch(given.get("equiv", given.get("id", ""))):
            return (Start if found[1] == "START" else End)(piece, found[2])
        if given.get("ctype") == "lb" or given.get("subType") == "xlf:lb":
            return Point(piece, is_space=True)
        return Atom(piece, element.text if name in _PAIRS else "")


def _keeps_spaces(element: Element, inherited: bool) -> bool:
    return {"preserve": True, "default": False}.get(element.attributes.get("xml:space", ""), inherited)


def _unwrapped(text: str) -> list[Inline]:
    """Keep a line end as a point. Most tools keep it even where XML says that it is only a space."""
    parts = re.split(r"(?<![ \t\r])([ \t\r]*\n[ \t\r\n]*)", text)
    return [
        Point(escape(part), is_space=part.count("\n") == 1, ends_sentence=part.count("\n") > 1) if number % 2 else part
        for number, part in enumerate(parts)
    ]


@without_collection()
def parse(source: Input) -> Parsed:
    text = declaring_utf8(declared_text(source, XML_ENCODING), XML_ENCODING)
    tree = parse_xml(text.encode(), source.file)
    root = next(tree.elements())
    version = root.attributes.get("version", "1" if ":document:1" in root.start else "")[:1]
    if root.local != "xliff" or version not in ("1", "2"):
        raise UserError(
            f'{source.file}, line {root.line}: XLIFF starts with <xliff version="1.2"> or "2.0"; check --format'
        )
    file = _File(source, int(version))
    return file.template.parsed(file.whole(tree))


DOCUMENT = DocumentFormat("xliff", (".xlf", ".xliff"), parse)
