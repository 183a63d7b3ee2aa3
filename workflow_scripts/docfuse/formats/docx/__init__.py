"""Word's DOCX: a zip archive, in which only the parts with paragraphs are written anew.

python-docx does not fit. It reads no footnotes, endnotes or text boxes, drops the parts that nothing refers to, and
puts the present time into the archive.
"""

import io
import re
import zipfile
from copy import copy

from docfuse.errors import UserError
from docfuse.formats.docx.paragraphs import Part
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.archives import DAMAGE, damaged
from docfuse.formats.plumbing.declarations import XML_ENCODING, declaring_utf8
from docfuse.formats.plumbing.markup import Element, parse_xml
from docfuse.formats.plumbing.template import Piece, Template, joined
from docfuse.formats.segments import DocumentFormat, Input, Parsed
from docfuse.garbage import without_collection

_TYPES = "[Content_Types].xml"
_KINDS = ("main", "footnotes", "endnotes", "comments", "header", "footer")
_WITH_TEXT = re.compile(rf"(?:wordprocessingml|ms-word)\.(?:[\w.]+\.)?({'|'.join(_KINDS)})\+xml")


def _members(source: Input) -> list[tuple[zipfile.ZipInfo, bytes]]:
    data = source.data()
    if not data.startswith(b"PK"):
        raise UserError(f"{source.file} is not DOCX, or it needs a password; save it from Word as a .docx without one")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            infos = archive.infolist()
            limits.check_expansion(source.file, size := sum(info.file_size for info in infos), len(data))
            if size > 2 * limits.PARSED_FILE:
                raise UserError(f"{source.file} unpacks to over {2 * limits.PARSED_FILE:,} bytes; split it")
            # With a size, `read` unpacks no more than that, even if the archive understates it.
            return [(info, archive.open(info).read(info.file_size + 1)) for info in infos]
    except (*DAMAGE, RuntimeError, ValueError) as error:
        raise damaged(source.file, error) from error


def _tree(data: bytes, name: str) -> Element:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = declaring_utf8(data.decode("utf-16", errors="replace"), XML_ENCODING).encode()
    return parse_xml(data, name)


def _parts_with_text(files: dict[str, bytes], source: Input) -> list[str]:
    """The names of the parts to translate, with the body first."""
    types = next(_tree(files.get(_TYPES, b"<Types/>"), f"{_TYPES} in {source.file}").elements())
    names = {name.lower(): name for name in files}
    found = []
    for entry in types.elements():
        kind = _WITH_TEXT.search(entry.attributes.get("ContentType", ""))
        name = names.get(entry.attributes.get("PartName", "word/document.xml").lstrip("/").lower())
        if kind and name:
            found.append((_KINDS.index(kind[1]), name))
    if not found:
        raise UserError(f"{source.file} is a zip archive, but no Word document; save it from Word as a .docx")
    return list(dict.fromkeys(name for _, name in sorted(found)))


def _word_language(language: str) -> str:
    """Word checks spelling by language and country, such as `de-DE`."""
    from babel.core import get_global

    likely = get_global("likely_subtags").get(language)
    return f"{language}-{likely.rpartition('_')[2]}" if likely else language.replace("_", "-")


@without_collection()
def parse(source: Input) -> Parsed:
    members, template = _members(source), Template(source.file)
    files = {info.filename: data for info, data in members}
    translated: dict[str, Piece] = {}
    language, paragraphs = _word_language(source.languages[1]), 0
    for name in _parts_with_text(files, source):
        template.start_document()
        tree, count = _tree(files[name], f"{name} in {source.file}"), len(template.gaps)
        part = Part(template, tree, language, paragraphs)
        piece, paragraphs = part.whole(tree), part.paragraphs
        if len(template.gaps) > count:
            translated[name] = piece

    def pack() -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w") as archive:
            for info, data in members:
                piece = translated.get(info.filename)
                archive.writestr(copy(info), data if piece is None else joined(piece).encode())
        return output.getvalue()

    return template.parsed(pack)


DOCUMENT = DocumentFormat("docx", (".docx",), parse, unit="paragraph")
