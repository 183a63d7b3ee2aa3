"""Translation memories in TMX. A unit may name its document in one of its <prop> elements."""

import re
from xml.etree.ElementTree import Element

from docfuse.corpus.languages import same_language
from docfuse.formats.base import BOUNDARY, ONE_FILE, Format, Reading, Rows, UserError, extension
from docfuse.formats.plumbing.archives import each_file
from docfuse.formats.plumbing.xml import elements

_DOCUMENT = re.compile(r"(?i)(x-|txt::|att::)?(doc|document|file)[-_. ]*(id|name|no\.?)?")
_CODES = ("bpt", "ept", "it", "ph", "ut")  # inline codes, which hold the original file's markup


def _text(element: Element) -> str:
    """The text of a <seg> without its inline codes."""
    text = element.text or ""
    for child in element:
        tail = child.tail or ""
        is_break = child.tag == "ph" and text[-1:].strip() and tail[:1].isalnum()  # such as <br/> between two words
        text += (" " if is_break else "" if child.tag in _CODES else _text(child)) + tail
    return text


def _document(unit: Element, named: object) -> str | None:
    """The unit's document id, from the <prop> type that the user named or else from a usual one."""
    for prop in unit.iter("prop"):
        kind = prop.get("type", "")
        if kind.casefold() == str(named).casefold() if named else _DOCUMENT.fullmatch(kind):
            return (prop.text or "").strip()
    return None


def read(reading: Reading) -> Rows:
    location, languages = reading.files["text"], reading.languages
    for name, raw in each_file(location):
        labels: dict[str, str | None] = {}  # each `xml:lang` seen, with the language that it stands for
        for unit in elements(raw, name, "tu"):
            variants = {(v.get("xml:lang") or v.get("lang") or ""): v.find("seg") for v in unit.iter("tuv")}
            if reading.any_languages and not labels and len(variants) == 2:
                first, second = variants
                if not all(any(same_language(v, code, languages) for v in variants) for code in languages):
                    languages = (first, second)
            for label in variants.keys() - labels.keys():
                labels[label] = next((code for code in languages if same_language(label, code, languages)), None)
            texts = {labels[label]: _text(seg) for label, seg in reversed(variants.items()) if seg is not None}
            segment = tuple(" ".join(texts.get(code, "").split()) for code in languages)
            if any(segment):
                yield _document(unit, reading.table.columns.document), segment
            else:
                reading.repairs["units without text in either language skipped"] += 1
        if not set(labels.values()).issuperset(languages):
            found = ", ".join(sorted(labels)) or "no <tu>"
            raise UserError(f"{name} lacks {' or '.join(languages)} (it has: {found}); check the languages")
        yield BOUNDARY


FORMAT = Format("tmx", ONE_FILE, read, recognises=lambda name: extension(name) == ".tmx")
