"""Reads the user's files of pairs: approved translations and glossaries."""

from collections import Counter
from pathlib import Path

from docfuse.formats import read_named, require_pairs
from docfuse.formats.base import Reading
from docfuse.formats.registry import guess_format


def read_approved(path: Path, languages: tuple[str, str], counts: Counter[str]) -> dict[str, str]:
    reading, name = Reading({"text": path}, languages=languages), guess_format(path)
    documents = require_pairs(read_named(name if name in ("tmx", "csv") else "tsv", reading), reading)
    return {source: target for _, document in documents for source, target in document if source and target}
