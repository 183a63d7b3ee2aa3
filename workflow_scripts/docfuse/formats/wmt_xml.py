"""WMT's test sets since 2021: XML that holds the source and the references in one file."""

from xml.etree.ElementTree import Element

from docfuse.corpus.languages import language_of
from docfuse.formats.base import ONE_FILE, Format, Reading, Rows, UserError, as_document, suffixes
from docfuse.formats.plumbing.archives import only_file
from docfuse.formats.plumbing.labels import Labels
from docfuse.formats.plumbing.xml import elements


def read(reading: Reading) -> Rows:
    """Pair each document's source with its first reference in the target language, by segment id."""
    file = reading.files["text"]
    labels = Labels(reading.languages, file)
    with only_file(file) as raw:
        for element in elements(raw, file, "doc", mends=True):
            place, source = f"{file}, document {element.get('id')}", element.find("src")
            label = source.get("lang", "") if source is not None and not reading.any_languages else ""
            if language_of(label, reading.languages) and not labels.chosen((label,), reading.languages[0]):
                raise UserError(
                    f"{place}: its <src> is in '{label}', not '{reading.languages[0]}'; check the languages"
                )
            yield from _xml_document(element, labels, place)


def _xml_document(document: Element, labels: Labels, place: str) -> Rows:
    references, language = document.findall("ref"), labels.languages[1]
    label = labels.chosen(tuple(ref.get("lang", "") for ref in references), language)
    sides = document.findall("src")[:1] + [ref for ref in references if label and ref.get("lang") == label][:1]
    if len(sides) < 2:
        found = ", ".join(str(ref.get("lang")) for ref in references) or "none"
        raise UserError(f"{place} needs a <src> and a <ref> in '{language}' (it has: {found}); check the languages")
    source, reference = ({seg.get("id"): "".join(seg.itertext()) for seg in side.iter("seg")} for side in sides)
    if source.keys() != reference.keys():
        raise UserError(f"{place}: the source and the reference differ in their segment ids; they must match")
    yield from as_document(document.get("id"), ((text, reference[key]) for key, text in source.items()))


FORMAT = Format("wmt-xml", ONE_FILE, read, recognises=lambda name: ".xml" in suffixes(name))
