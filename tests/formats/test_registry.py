"""The registry decides which formats exist, how each is recognised, and which can be written."""

from pathlib import Path

import pytest

from docfuse.formats.registry import FORMATS, WRITABLE, format_to_translate, guess_format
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


def test_a_file_is_translated_as_lines_unless_its_format_has_a_writer():
    assert format_to_translate(Path("a.tsv")).name == "lines"
    assert format_to_translate(Path("a.srt")).name == "srt"
    assert format_to_translate(Path("-"), "00:00:01,000 --> 00:00:02,000").name == "srt"


WRITTEN = {
    "lines": ("one\n\ntwo", "ONE\n\nTWO\n"),
    "srt": (
        "007\n0:0:1,5 ---> 0:0:2 X1:10\n- <i>one</i>\n- two\n\n00:00:03,000 --> 00:00:04,000\n♪ ♪",
        "007\n0:0:1,5 ---> 0:0:2 X1:10\n- <i>ONE</i>\n- TWO\n\n00:00:03,000 --> 00:00:04,000\n♪ ♪\n\n",
    ),
}


@pytest.mark.parametrize("name", WRITABLE)
def test_a_writer_changes_only_the_text(name):
    text, expected = WRITTEN[name]
    lines = ((None, (line,)) for line in text.split("\n"))
    pieces = FORMATS[name].write(lines, "a file", lambda segments: (text.upper() for _, (text,) in segments))
    assert "".join(pieces) == expected
