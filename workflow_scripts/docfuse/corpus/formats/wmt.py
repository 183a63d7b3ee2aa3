"""WMT's test sets: pseudo-SGML with a file for each side, and since 2021 XML with both in one."""

import re
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from docfuse.corpus.archives import Location, each_file, only_file
from docfuse.corpus.formats.reading import Reading, Row, document_rows
from docfuse.corpus.lines import decompressed, text_lines
from docfuse.errors import UserError

_MARKUP = re.compile(r"""<doc\b[^>]*?\bdocid\s*=\s*["']?([^"'\s>]+)|<seg\b[^>]*>(?:(.*?)</seg>)?""", re.IGNORECASE)
Side = Iterator[tuple[str, list[str]]]


def _documents(location: Location, encoding: str, unescape: Callable[[str], str]) -> Side:
    """By regular expression, as sacreBLEU reads them: bare ampersands and doubled attributes occur."""
    for name, stream in each_file(location):
        identifier, segments = None, list[str]()
        for number, line in enumerate(text_lines(stream, name, encoding), 1):
            for match in _MARKUP.finditer(line):
                if match[1]:
                    if identifier:
                        yield identifier, segments
                    identifier, segments = match[1], []
                elif identifier is None or (match[2] is None and not match[0].endswith("/>")):
                    raise UserError(f"{name}, line {number}: a <seg> must lie in a <doc docid=…> and end on its line")
                else:
                    segments.append(unescape(match[2] or ""))
        if identifier is None:
            raise UserError(f"{name} has no <doc docid=…>; check the file and the source's `format`")
        yield identifier, segments


def sgml(reading: Reading, unescape: Callable[[str], str] = str) -> Iterator[Row]:
    """Documents in the first side's order; the other's are matched by id. Entities stay, as in sacreBLEU."""
    first, *others = (_documents(side, reading.encoding, unescape) for side in reading.sides)
    files = " and ".join(map(str, reading.sides))
    early: dict[str, list[str]] = {}  # the second side's documents that came before their turn
    for identifier, segments in first:
        sides = [segments]
        for other in others:
            while identifier not in early and (document := next(other, None)):
                early[document[0]] = document[1]
            sides.append(early.pop(identifier, []))
        if len(sides[0]) != len(sides[-1]):
            raise UserError(
                f"document {identifier} has {len(sides[0])} and {len(sides[-1])} segments in {files}; they must match"
            )
        yield from document_rows(identifier, zip(*sides, strict=True))
    for identifier in [*early, *(name for other in others for name, _ in other)]:
        raise UserError(f"document {identifier} is in only the second of {files}, or twice there; they must match")


def xml(reading: Reading) -> Iterator[Row]:
    """Each document's source and its first reference in the target language, matched by segment id."""
    file, target = reading.files["text"], reading.languages[1]
    with only_file(file) as raw, decompressed(raw, file) as stream:
        try:
            for _, element in ElementTree.iterparse(stream):
                if element.tag == "doc":
                    yield from _xml_document(element, target, f"{file}, document {element.get('id')}")
                    element.clear()
        except ElementTree.ParseError as error:
            raise UserError(f"{file} is not well-formed XML ({error}); check the source's `format`") from error


def _xml_document(document: ElementTree.Element, language: str, place: str) -> Iterator[Row]:
    references = document.findall("ref")
    sides = [document.find("src"), next((ref for ref in references if ref.get("lang") == language), None)]
    if sides[0] is None or sides[1] is None:
        found = ", ".join(str(ref.get("lang")) for ref in references) or "none"
        raise UserError(f"{place} needs a <src> and a <ref> in '{language}' (it has: {found}); check the languages")
    source, reference = (
        {seg.get("id"): "".join(seg.itertext()) for seg in side.iter("seg")} for side in sides if side is not None
    )
    if source.keys() != reference.keys():
        raise UserError(f"{place}: the source and the reference differ in their segment ids; they must match")
    yield from document_rows(document.get("id"), ((text, reference[key]) for key, text in source.items()))
