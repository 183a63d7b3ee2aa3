"""The formats that can be translated, and how one is chosen for a file. To add one, write its module and list it."""

import re
from pathlib import Path
from pkgutil import resolve_name

from docfuse.errors import UserError, unknown
from docfuse.formats.base import extension, suffixes
from docfuse.formats.segments import DocumentFormat, Input

_ENTRIES = ["lines", "srt", "webvtt", "markdown", "html", "po", "xliff", "docx"]
_ALL: list[DocumentFormat] = [resolve_name(f"docfuse.formats.{entry}:DOCUMENT") for entry in _ENTRIES]
DOCUMENT_FORMATS = {each.name: each for each in _ALL}
PLAIN = _ALL[0]

# Files that translating as prose would ruin. Extensions that are also language codes are omitted.
_OTHERS = """csv tsv tab psv json json5 jsonc geojson jsonl ndjson yaml yml toml ini cfg conf properties strings
    stringsdict xcstrings arb resx resw rc ftl xml xsl xaml tmx tbx ttml dfxp sgm sgml dita docbook svg rss atom plist
    sdlxliff mqxliff ass ssa sub sbv smi lrc stl scc rst adoc asciidoc tex latex bib org textile wiki mediawiki mdx rmd
    qmd ipynb texi pod typ eml ics vcf
    rtf pdf doc docm dotx odt ods odp fodt xls xlsx ppt pptx epub idml pages mo gmo qm zip tar tgz 7z rar jar
    py pyc js mjs jsx ts tsx vue css scss less map c h cpp hpp java go rs rb php sh bat ps1 sql lua swift kt
    png jpg jpeg gif webp bmp tif tiff ico avif mp3 mp4 mkv avi mov wav ogg webm woff woff2 ttf otf eot exe dll bin"""
_OTHER_START = re.compile(
    r"""\s*(?:<\?xml\s|<!doctype\s|<(?:html|xliff|tmx|tt|svg)[\s>]|\{\\rtf|\\documentclass\b|\[script info\]|"""
    r"""msgid\s+"|[{\[]\s*$|\[?\s*\{\s*"[^"]*"\s*:)""",
    re.IGNORECASE,
)


class OtherFormat(UserError):
    """The file is structured, in a format that cannot be translated or was not recognised."""

    def __init__(self, file: object, evidence: str) -> None:
        super().__init__(
            f"{file} {evidence}, and translating it as plain text would break it. The formats are "
            f"{', '.join(DOCUMENT_FORMATS)}. Name one with --format; --format lines translates each line as it is"
        )


def by_name(file_name: str) -> DocumentFormat | None:
    return next((each for each in _ALL if extension(file_name) in each.extensions), None)


def format_of(source: Input, name: str | None = None) -> DocumentFormat:
    """The format with this name. By default the file's name decides, or else its first line."""
    if name:
        if name not in DOCUMENT_FORMATS:
            raise unknown("format", name, DOCUMENT_FORMATS)
        return DOCUMENT_FORMATS[name]
    file_name = Path(str(source.file)).name
    if (named := by_name(file_name)) not in (None, PLAIN):
        return named or PLAIN
    if other := next((s for s in (extension(file_name), *suffixes(file_name)[-1:]) if s[1:] in _OTHERS.split()), None):
        raise OtherFormat(source.file, f"is a {other} file")
    if source.docids:
        return PLAIN
    if found := next((each for each in _ALL if each.recognises_line and each.recognises_line(source.first_line)), None):
        return found
    if start := _OTHER_START.match(source.first_line):
        raise OtherFormat(source.file, f"begins with '{start[0].strip()[:30]}'")
    return PLAIN
