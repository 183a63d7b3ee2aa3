"""The registry decides which formats of corpora exist, and how each is recognised."""

from pathlib import Path

import pytest

from docfuse.formats.registry import FORMATS, guess_format
from docfuse.sources.records import Source
from docfuse.testsets.registry import SUITES


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("corpus.de", "lines"),
        ("corpus.csv.en", "lines"),
        ("corpus.CSV.gz", "csv"),
        ("corpus.tsv.csv", "csv"),
        ("corpus.tsv.1", "tsv"),
        ("corpus.ndjson", "jsonl"),
        ("train.json", "bcontrast"),
        ("news-commentary-v14.de-en.tsv.gz", "news-commentary"),
        ("news-commentary-v14.de", "lines"),
        ("news-docs.2011.de.filtered.gz", "newscrawl"),
        ("train.tags.en-it.it", "iwslt-tags"),
        ("IWSLT17.TED.dev2010.en-it.it.xml", "iwslt-xml"),
        ("newstest2021.xml", "wmt-xml"),
        ("newstest2018-ende-ref.de.sgm", "wmt-sgml"),
    ],
)
def test_a_format_is_guessed_from_the_name(name, expected):
    assert guess_format(Path(name)) == expected


def test_the_configs_choices_are_those_of_the_registries():
    assert Source.model_json_schema()["properties"]["format"]["enum"] == [*FORMATS, *SUITES]
