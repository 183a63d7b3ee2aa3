"""WMT's test sets: pseudo-SGML with a file for each side, and since 2021 XML with both in one."""

import re
from collections.abc import Callable, Iterator
from xml.etree import ElementTree

from docfuse.errors import UserError
from docfuse.formats import limits
from docfuse.formats.archives import Location, each_file, only_file
from docfuse.formats.lines import text_lines
from docfuse.formats.reading import Reading, Row, aligned_documents, document_rows
from docfuse.formats.xml import elements

_MARKUP = re.compile(r"""<doc\b[^>]*?\bdocid\s*=\s*["']?([^"'\s>]+)|<seg\b[^>]*>(?:(.*?)</seg>)?""", re.IGNORECASE)
Side = Iterator[tuple[str, list[str]]]


def _documents(location: Location, encoding: str, unescape: Callable[[str], str]) -> Side:
    """By regular expression, as sacreBLEU reads them: bare ampersands and doubled attributes occur."""
    for name, stream in each_file(location):
        identifier, segments, size = None, list[str](), 0
        for number, line in enumerate(text_lines(stream, name, encoding), 1):
            for match in _MARKUP.finditer(line):
                if match[1]:
                    if identifier:
                        yield identifier, segments
                    identifier, segments, size = match[1], [], 0
                elif identifier is None or (match[2] is None and not match[0].endswith("/>")):
                    raise UserError(f"{name}, line {number}: a <seg> must lie in a <doc docid=…> and end on its line")
                elif (size := size + len(match[0])) > limits.DOCUMENT:
                    raise limits.overlong_document(name)
                else:
                    segments.append(unescape(match[2] or ""))
        if identifier is None:
            raise UserError(f"{name} has no <doc docid=…>; check the file and the source's `format`")
        yield identifier, segments


def sgml(reading: Reading, unescape: Callable[[str], str] = str) -> Iterator[Row]:
    """Entities stay, as in sacreBLEU."""
    sides = [_documents(side, reading.encoding, unescape) for side in reading.sides]
    return aligned_documents(reading, sides, "segments")


def xml(reading: Reading) -> Iterator[Row]:
    """Each document's source and its first reference in the target language, matched by segment id."""
    file, target = reading.files["text"], reading.languages[1]
    with only_file(file) as raw:
        for element in elements(raw, file, ["doc"]):
            yield from _xml_document(element, target, f"{file}, document {element.get('id')}")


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
