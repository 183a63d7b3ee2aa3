"""OPUS: line-aligned Moses files with their ids, and monolingual XML with a file for each document."""

import re
from collections.abc import Iterator

from docfuse.errors import UserError
from docfuse.formats.archives import each_file
from docfuse.formats.limits import one_document
from docfuse.formats.lines import read_aligned
from docfuse.formats.reading import Reading, Row, document_rows
from docfuse.formats.xml import Malformed, elements

_SUBTITLES = re.compile(r"(?:^|/)(\d+/\d+)/(\d+)(?:\.xml(?:\.gz)?)?$")


def subtitle_id(path: str) -> str:
    """`year/film/subtitle` for a path in OpenSubtitles; any other as it is."""
    return "/".join(match.groups()) if (match := _SUBTITLES.search(path)) else path


def film_of(identifier: str | None) -> str | None:
    """`year/film` for a subtitle id. A film has several subtitle files, with nearly the same text."""
    return match[1] if identifier and (match := _SUBTITLES.search(identifier)) else None


def moses(reading: Reading) -> Iterator[Row]:
    """A document is named by the first path of its ids, which belongs to the alphabetically first language."""
    ids, paths, identifier = reading.files["docids"], None, ""
    for number, (line, *sides) in enumerate(read_aligned([ids, *reading.sides], reading.encoding), 1):
        fields = line.split("\t")
        if len(fields) < 4:
            raise UserError(f"{ids}, line {number}: expected two paths and two lists of sentence ids, between tabs")
        if fields[:2] != paths:
            paths, identifier = fields[:2], subtitle_id(fields[0])
            yield identifier, ()
        if sides[0].strip() or sides[-1].strip():
            yield identifier, tuple(sides)


def xml(reading: Reading) -> Iterator[Row]:
    """The text of each <s>. A few of OPUS's files are malformed; they are dropped and counted."""
    good = bad = 0
    for name, raw in each_file(reading.files["target"]):
        try:
            # The text lies between <time/> marks, or in <w>.
            texts = (" ".join(" ".join(element.itertext()).split()) for element in elements(raw, name, ["s"]))
            sentences = list(one_document(texts, name))
        except Malformed:
            bad += 1
            reading.repairs["malformed XML files dropped"] += 1
        else:
            good += 1
            yield from document_rows(subtitle_id(name), ((sentence,) for sentence in sentences))
    if bad > good:
        raise UserError(f"{reading.files['target']}: most files are not well-formed XML; check the source's `format`")
