"""WMT's test sets since 2021: XML that holds the source and the references in one file."""

from xml.etree.ElementTree import Element

from docfuse.formats.base import ONE_FILE, Format, Reading, Rows, UserError, as_document, suffixes
from docfuse.formats.plumbing.archives import only_file
from docfuse.formats.plumbing.xml import elements


def read(reading: Reading) -> Rows:
    """Pair each document's source with its first reference in the target language, by segment id."""
    file, target = reading.files["text"], reading.languages[1]
    with only_file(file) as raw:
        for element in elements(raw, file, "doc"):
            yield from _xml_document(element, target, f"{file}, document {element.get('id')}")


def _xml_document(document: Element, language: str, place: str) -> Rows:
    references = document.findall("ref")
    sides = document.findall("src")[:1] + [ref for ref in references if ref.get("lang") == language][:1]
    if len(sides) < 2:
        found = ", ".join(str(ref.get("lang")) for ref in references) or "none"
        raise UserError(f"{place} needs a <src> and a <ref> in '{language}' (it has: {found}); check the languages")
    source, reference = ({seg.get("id"): "".join(seg.itertext()) for seg in side.iter("seg")} for side in sides)
    if source.keys() != reference.keys():
        raise UserError(f"{place}: the source and the reference differ in their segment ids; they must match")
    yield from as_document(document.get("id"), ((text, reference[key]) for key, text in source.items()))


FORMAT = Format("wmt-xml", ONE_FILE, read, recognises=lambda name: ".xml" in suffixes(name))
