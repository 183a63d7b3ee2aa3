"""Translation memories in TMX. A unit may name its document in one of its <prop> elements."""

import re
from collections.abc import Collection
from typing import IO
from xml.etree.ElementTree import Element

from docfuse.corpus.languages import closest, language_of
from docfuse.formats.base import BOUNDARY, ONE_FILE, Format, Reading, Rows, UserError, extension
from docfuse.formats.plumbing.archives import each_file
from docfuse.formats.plumbing.labels import Labels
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


def _units(raw: IO[bytes], name: str, reading: Reading) -> Rows:
    labels, seen = Labels(reading.languages, name), set[str]()
    for unit in elements(raw, name, "tu", mends=True):
        variants: dict[str, Element | None] = {}
        for variant in unit.iter("tuv"):
            variants.setdefault(variant.get("xml:lang") or variant.get("lang") or "", variant.find("seg"))
        found = tuple(variants)
        if reading.any_languages and not seen and len(found) == 2 and not _covers(found, labels.languages):
            labels = Labels((found[0], found[1]), name)
        seen.update(found)
        chosen = [labels.chosen(found, code) for code in labels.languages]
        texts = (variants[label] if label else None for label in chosen)
        segment = tuple("" if seg is None else " ".join(_text(seg).split()) for seg in texts)
        if None in chosen and _is_another_variant(found, chosen, labels.languages):
            reading.repairs["units in another variant of a language left out"] += 1
        elif any(segment):
            yield _document(unit, reading.table.columns.document), segment
        else:
            reading.repairs["units without text in either language skipped"] += 1
    if not _covers(seen, labels.languages):
        listed = ", ".join(sorted(seen)) or "no <tu>"
        raise UserError(f"{name} lacks {' or '.join(labels.languages)} (it has: {listed}); check the languages")


def _covers(found: Collection[str], languages: tuple[str, str]) -> bool:
    return all(closest(found, code, languages) for code in languages)


def _is_another_variant(found: Collection[str], chosen: list[str | None], languages: tuple[str, str]) -> bool:
    """True if a unit lacks a wanted language, such as pt-BR, and has it as written elsewhere."""
    missing = {language_of(code, languages) for code, label in zip(languages, chosen, strict=True) if not label}
    return any(language_of(label, languages) in missing - {None} for label in found if label not in chosen)


def read(reading: Reading) -> Rows:
    for name, raw in each_file(reading.files["text"]):
        yield from _units(raw, name, reading)
        yield BOUNDARY


FORMAT = Format("tmx", ONE_FILE, read, recognises=lambda name: extension(name) == ".tmx")
