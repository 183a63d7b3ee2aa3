"""Reads the user's files of pairs: a glossary, and approved translations."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from docfuse.errors import UserError
from docfuse.formats import read_named
from docfuse.formats.base import Reading, TableOptions
from docfuse.formats.registry import guess_format
from docfuse.methods.setup import Setup
from docfuse.methods.steering.terms import words_of

_LONGEST_TERM = 12  # words
_REMEDY = "save it as a table in UTF-8, under a header row that names the columns `source` and `target`"
_Row = tuple[str | None, tuple[str, ...]]


@dataclass(frozen=True)
class Pairs:
    """What a system's glossary and its file of approved translations hold."""

    terms: Mapping[str, str] = field(default_factory=dict)
    approved: Mapping[str, str] = field(default_factory=dict)


def read_pairs(setup: Setup) -> Pairs:
    terms = read_glossary(setup.glossary, setup.languages) if setup.glossary else {}
    return Pairs(terms, read_approved(setup.approved, setup.languages) if setup.approved else {})


def read_glossary(path: Path, languages: tuple[str, str]) -> dict[str, str]:
    """Each term with its translation. Rows that give one term two translations are refused."""
    reading = _reading(path, languages)
    rows = _rows(path, reading)
    # Of three unnamed columns the reader takes the first for a document's id, but here the last may be a comment.
    ids = [name for name, _ in rows]
    if ids and all(name and not name.isdecimal() for name in ids) and all(a != b for a, b in pairwise(ids)):
        raise UserError(f"{path} has three columns and no known header; {_REMEDY}")
    pairs, first = _complete(path, rows, reading), dict[tuple[str, ...], int]()
    for place, (source, target) in enumerate(pairs):
        if max(len(source.split()), len(target.split())) > _LONGEST_TERM:
            problem = f"a term may have {_LONGEST_TERM} words at most; give whole sentences with --approved"
            raise UserError(f"{_lines(path, reading, pairs, place)}: {problem}")
        earlier = first.setdefault(tuple(words_of(source.casefold())), place)
        if pairs[earlier][1].casefold() != target.casefold():
            problem = f"'{source}' is translated as both '{pairs[earlier][1]}' and '{target}'; keep one of the rows"
            raise UserError(f"{_lines(path, reading, pairs, earlier, place)}: {problem}")
    _report(path, reading)
    return dict(pairs[place] for place in first.values())


def read_approved(path: Path, languages: tuple[str, str]) -> dict[str, str]:
    """Each text with its translation. A translation memory grows at its end, so the last of several counts."""
    reading, approved = _reading(path, languages), dict[str, str]()
    for source, target in _complete(path, _rows(path, reading), reading):
        if approved.get(source, target) != target:
            reading.repairs["translations replaced by a later one of the same text"] += 1
        approved[source] = target
    _report(path, reading)
    return approved


def _reading(path: Path, languages: tuple[str, str]) -> Reading:
    """These files have no documents, so their rows may be in any order."""
    return Reading({"text": path}, languages=languages, check_order=False)


def _rows(path: Path, reading: Reading) -> list[_Row]:
    name = guessed if (guessed := guess_format(path)) in ("tmx", "csv", "jsonl") else "tsv"

    def read(how: Reading) -> list[_Row]:
        try:
            return [(identifier, row) for identifier, document in read_named(name, how) for row in document]
        except UserError as error:
            problem, _, remedy = str(error).partition("; ")
            if name == "tmx" or not re.search("--|`", remedy):
                raise
            raise UserError(f"{problem}; {_REMEDY}") from error  # the reader's options cannot be given for this file

    rows = read(reading)
    if rows and len(rows[0][1]) < 2:  # a first term such as "line" looks like the header of a table in one language
        reading.repairs.clear()
        rows = read(replace(reading, table=TableOptions(header=False)))
    return rows


def _complete(path: Path, rows: Sequence[_Row], reading: Reading) -> list[tuple[str, str]]:
    pairs = [(row[0], row[1]) for _, row in rows if len(row) == 2 and all(row)]
    if not pairs:
        raise UserError(f"{path} has no row with both a source and a target; give them in two columns")
    if len(pairs) < len(rows):
        reading.repairs["rows with an empty side skipped"] += len(rows) - len(pairs)
    return pairs


def _report(path: Path, reading: Reading) -> None:
    for what, count in reading.repairs.items():
        if not what.startswith(("columns not used", "column taken for", "cuts in documents")):
            logging.getLogger(__name__).warning("%s: %s: %d", path, what, count)


def _lines(path: Path, reading: Reading, pairs: Sequence[tuple[str, str]], *places: int) -> str:
    """The file's name with the lines of some pairs, which the readers do not keep."""
    lines = [unicodedata.normalize("NFC", line).replace('""', '"') for line in reading.lines(path)]
    numbers = [str(number) for place in places if (number := _line_of(pairs[place], lines))]
    return f"{path}, line{'s' * (len(numbers) > 1)} {' and '.join(numbers)}" if numbers else str(path)


def _line_of(pair: Iterable[str], lines: Sequence[str]) -> int | None:
    """The first line with both texts as whole fields, or else, as in TMX, the first with the translation."""
    fields = [r"\s+".join(map(re.escape, text.split())) for text in pair]
    patterns = [re.compile(rf'(^|[\t,;|">])\s*{field}\s*($|[\t,;|"<])') for field in fields]
    for wanted in (patterns, patterns[1:]):
        for number, line in enumerate(lines, 1):
            if all(pattern.search(line) for pattern in wanted):
                return number
    return None
