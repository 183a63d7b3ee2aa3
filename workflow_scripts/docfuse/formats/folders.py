"""A folder or archive with one file for each document."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from docfuse.errors import UserError
from docfuse.formats.archives import Location, Members, each_file
from docfuse.formats.limits import one_document
from docfuse.formats.lines import text_lines
from docfuse.formats.reading import Reading, Row, aligned_documents, matched

T = TypeVar("T")


def files_by_name(reading: Reading, parse: Callable[[Iterator[str], str], T]) -> list[Iterator[tuple[str, T]]]:
    """For each side its files, under names that are alike for a document's two sides."""

    def side(location: Location, language: str) -> Iterator[tuple[str, T]]:
        for name, stream in each_file(location):
            lines = one_document(text_lines(stream, name, reading.encoding), name)
            inner = name.removeprefix(f"{location.container}/") if isinstance(location, Members) else "1"
            yield _without_language(inner, language), parse(lines, name)

    return list(map(side, reading.sides, reading.languages[-len(reading.sides) :]))


def _without_language(name: str, language: str) -> str:
    code = re.escape(language)
    name = re.sub(r"(\.(txt|srt))?(\.(gz|bz2|xz))?$", "", name, flags=re.IGNORECASE)
    return re.sub(rf"(^|(?<=/)){code}/|[._-]{code}$", "", name, flags=re.IGNORECASE)


def read(reading: Reading) -> Iterator[Row]:
    """Blank lines stand between paragraphs here, and end nothing. Files of equal length are paired line by line."""
    for name, texts in matched(reading, files_by_name(reading, lambda lines, _: list(lines))):
        if len(texts) == 1 and _without_language(name, reading.languages[0]) != name:
            raise UserError(f"{reading.sides[0]} holds source files too ({name}); name each side's folder or `members`")
        if len(texts[0]) != len(texts[-1]):
            texts = [[line for line in lines if line.strip()] for lines in texts]
        yield from aligned_documents(reading, [iter([(name, lines)]) for lines in texts], "lines of text")
