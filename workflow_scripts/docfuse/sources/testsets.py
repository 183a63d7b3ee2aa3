"""Reads a test set from a source in any format, whether a challenge set or parallel documents."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from docfuse.errors import UserError
from docfuse.formats import read_named, require_pairs
from docfuse.formats.base import Reading
from docfuse.formats.opus_moses import film_of
from docfuse.formats.registry import FORMATS
from docfuse.sources.records import EvaluationSource
from docfuse.testsets.passages import Passage
from docfuse.testsets.registry import SUITES


def read_passages(
    source: EvaluationSource, repairs: Counter[str], languages: tuple[str, str] = ("en", "de")
) -> list[Passage]:
    reading = replace(source.reading(repairs, languages), context=source.context)
    passages = SUITES[source.format].read(reading) if source.format in SUITES else _documents(source, reading)
    if not (selected := list(islice(passages, *source.selection))):
        what = "the files and `skip`" if source.skip else "the files"
        raise UserError(f"{', '.join(map(str, reading.files.values()))}: no text; check {what}")
    return selected


def _documents(source: EvaluationSource, reading: Reading) -> Iterator[Passage]:
    """Yield the documents as passages. If the source lists `documents`, only those are kept."""
    missing, years = set(source.documents or ()), Counter[str]()
    for identifier, document in require_pairs(read_named(source.format, reading), reading):
        names, film = {identifier}, film_of(identifier) if FORMATS[source.format].has_films else None
        if film:
            year = film.split("/")[0]
            years[year] += 1
            names.add(f"{year}/{years[year]}")
        if source.documents is None or names.intersection(source.documents):
            missing -= names
            yield replace(Passage.of(document), origin=identifier if film else None)
    if missing:
        file = next(iter(reading.files.values()))
        raise UserError(f"{file} has no document {', '.join(sorted(missing))}; correct the test set's `documents`")
