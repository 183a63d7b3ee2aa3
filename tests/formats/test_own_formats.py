"""Users' own files: each way to save one corpus reads as that corpus, or is refused with its cause."""

import csv
import gzip
import io
import json
import shutil
from collections import Counter
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.corpus.sentences import split_sentences
from docfuse.errors import UserError
from docfuse.formats import read_named
from docfuse.sources.records import Source

CORPUS = [
    [("Hello, you.", "Grüß dich, du."), ('He said "no"; twice.', 'Er sagte "nein"; zweimal.')],
    [("Fish & chips cost 5 €.", "Fisch & Pommes kosten 5 €."), ("It is <b>.", "Es ist <b>.")],
]
ROWS = [(f"d{number}", *pair) for number, document in enumerate(CORPUS) for pair in document]
HEADER = ("doc_id", "en", "de")


def read(source, repairs=None, languages=("en", "de")):
    source = Source.model_validate(source)
    reading = source.reading(Counter() if repairs is None else repairs, languages)
    return [document for _, document in read_named(source.format, reading)]


def table(rows, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def tmx(rows, codes=("en-US", "DE-de")):
    def unit(name, *sides):
        pairs = reversed(list(zip(codes, sides, strict=True)))
        variants = (f'<tuv xml:lang="{code}"><seg><ph>{{1}}</ph>{escape(text)}</seg></tuv>' for code, text in pairs)
        return f'<tu><prop type="x-document">{name}</prop>{"".join(variants)}</tu>'

    return f'<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><body>{"".join(unit(*row) for row in rows)}</body></tmx>'


SAVED = {
    "plain.csv": table([HEADER, *ROWS]),
    "no header.csv": table(ROWS),
    "semicolons.csv": table([HEADER, *ROWS], delimiter=";"),
    "tabs.csv": table([HEADER, *ROWS], delimiter="\t"),
    "CAPITALS.CSV": table([("Document ID", " English ", "GERMAN"), *ROWS]),
    "roles.csv": table([("Target", "Source", "Doc"), *(row[::-1] for row in ROWS)]),
    "title.csv": table([("Our manuals", "", ""), (), HEADER, *ROWS]),
    "wide title.csv": table([("Exported", "today", "v2"), HEADER, *ROWS]),
    "roles and languages.csv": table([("tgt_de", "Source (EN)", "doc"), *(row[::-1] for row in ROWS)]),
    "merged cells.csv": table([HEADER, *((row[0] * (n % 2 == 0), *row[1:]) for n, row in enumerate(ROWS))]),
    "empty rows.csv": table([HEADER, ROWS[0], ("", "", ""), (), *ROWS[1:], ()]),
    "more columns.csv": table([("line", *HEADER, "note"), *((n, *row, "ok") for n, row in enumerate(ROWS))]),
    "all quoted.tsv": table([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "bare quotes.tsv": "".join("\t".join(row) + "\n" for row in [HEADER, *ROWS]),
    "excel.csv": table([HEADER, *ROWS], delimiter=";").encode("utf-8-sig"),
    "unicode text.tsv": table([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(table([HEADER, *ROWS]).encode()),
    "sentences.jsonl": json_lines(dict(zip(("Doc_ID", "source", "target"), row, strict=True)) for row in ROWS),
    "nested.jsonl": json_lines({"doc": name, "translation": {"de": de, "en": en}} for name, en, de in ROWS),
    "sides.jsonl": json_lines({"doc": n, "source": {"text": en}, "target": {"text": de}} for n, en, de in ROWS),
    "documents.jsonl": json_lines(dict(zip(("en", "de"), zip(*d, strict=True), strict=True)) for d in CORPUS),
    "memory.tmx": tmx(ROWS),
    "undeclared prefix.tmx": tmx(ROWS).replace("<tu>", '<tu tool:state="final">'),
    "python codec.tmx": ('<?xml version="1.0" encoding="iso8859_15"?>' + tmx(ROWS)).encode("iso8859_15"),
    "wide.tmx": ('<?xml version="1.0" encoding="UTF-16"?>' + tmx(ROWS)).encode("utf-16"),
}


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


@pytest.mark.parametrize("name", SAVED)
def test_a_variant_reads_as_the_clean_file(tmp_path, name):
    assert read(write(tmp_path / name, SAVED[name])) == CORPUS


words = st.text("ab\"',;|ü", min_size=1, max_size=4)
sentence = st.lists(words, min_size=1, max_size=3).map(" ".join)
corpora = st.lists(st.lists(st.tuples(sentence, sentence), min_size=1, max_size=3), min_size=1, max_size=3)


@given(corpora, st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, documents, separator, quoting):
    rows = [(f"d{number}", *pair) for number, document in enumerate(documents) for pair in document]
    text = table([HEADER, *rows], delimiter=separator, quoting=quoting)
    assert read(write(tmp_path_factory.mktemp("csv") / "a.csv", text)) == documents


def test_a_windows_encoding_is_asked_for_and_then_read(tmp_path):
    path = write(tmp_path / "old.csv", SAVED["plain.csv"].encode("cp1252"))
    with pytest.raises(UserError, match=r"line 2.*cp1252"):
        read(path)
    assert read({"files": path, "encoding": "cp1252"}) == CORPUS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", table([("doc", "en", "fr"), *ROWS]), "the columns are doc, en, fr"),
        ("a.csv", table([("en", "de", "de"), *ROWS]), "several target columns"),
        ("a.csv", "a b,c;d\ne f,g;h\n", "commas or at semicolons"),
        ("a.csv", 'en,de\n"open,zu\nb,c\n', "line 2: a quoted field"),
        ("a.csv", "en,de\nOne, two,Eins\n", "line 2: 3 columns"),
        ("a.csv", table([(*row, "x") for row in ROWS]), "4 columns and no known header"),
        ("a.csv", "source,text,translation\nweb,Hello.,Hallo.\n", "either 'source' or 'text'"),
        ("a.csv", "Hallo, du.\nJa, gern.\n", "commas seem to be text"),
        ("a.csv", b"PK\x03\x04 a workbook", "office file"),
        ("a.jsonl", '{"en": "a", "de": "b"}\n{"en": "c"}\n', "line 2 lacks the key"),
        ("a.jsonl", '{"en": ["a", "b"], "de": ["c"]}\n', "2 and 1 sentences"),
        ("a.jsonl", '{"en": "a", "de": "b"\n', "line 1 is not valid JSON"),
        ("a.tmx", tmx(ROWS, ("en", "fr")), "it has: en, fr"),
        ("a.srt", "Just text.\n", "is not SRT"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(write(tmp_path / name, content))


def test_columns_can_be_named_and_what_is_left_unread_is_counted(tmp_path):
    path = write(tmp_path / "a.csv", table([("Seite", "Vorlage", "Fassung", "Notiz"), *((*r, "x") for r in ROWS)]))
    source, repairs = {"files": path, "columns": {"document": 1, "source": "vorlage", "target": "Fassung"}}, Counter()
    assert read(source, repairs) == CORPUS
    assert repairs == {"columns not used: Notiz": 1}


@pytest.mark.parametrize("first", ["Text\tText", "Target\tZiel", "German\tDeutsch", "It\tEs"])
def test_a_glossarys_first_pair_is_no_header(tmp_path, first):
    assert read(write(tmp_path / "a.tsv", f"{first}\nYes\tJa\n")) == [[tuple(first.split("\t")), ("Yes", "Ja")]]


def test_an_unknown_header_is_pointed_out_and_can_be_skipped(tmp_path):
    path, repairs = write(tmp_path / "a.csv", table([("Seite", "Vorlage", "Fassung"), *ROWS])), Counter()
    assert len(read(path, repairs)) == 3 and "`header: true`" in next(iter(repairs))
    assert read({"files": path, "header": True}) == CORPUS
    assert read({"files": path, "columns": {"document": "Seite", "source": "Vorlage", "target": 3}}) == CORPUS
    with pytest.raises(UserError, match="the target is not number 5"):
        read({"files": path, "columns": {"target": 5}})
    with pytest.raises(UserError, match="the source is not number 5"):
        read({"files": path, "columns": {"source": 5, "target": "Fassung"}})


def test_a_monolingual_records_source_is_its_provenance(tmp_path):
    path = write(tmp_path / "a.jsonl", json_lines([{"source": "wiki", "text": "Eins.\nZwei."}] * 2))
    assert read({"format": "jsonl", "files": {"target": path}})[0][:2] == [("Eins.",), ("Zwei.",)]
    with pytest.raises(UserError, match="holds both sides"):
        read([path, path])


def test_an_archives_format_is_that_of_its_files(tmp_path):
    write(tmp_path / "inside" / "corpus.csv", SAVED["plain.csv"])
    assert read(shutil.make_archive(tmp_path / "corpus", "zip", tmp_path / "inside")) == CORPUS
    write(tmp_path / "inside" / "notes.txt", "Text.")
    with pytest.raises(UserError, match="holds csv and lines files"):
        read(str(tmp_path / "inside"))


def test_a_blank_line_on_one_side_of_a_folder_shifts_nothing(tmp_path):
    write(tmp_path / "en" / "a.txt", "E1\n\nE3\nE4\n")
    write(tmp_path / "de" / "a.txt", "D1\nD2\n\nD4\n")
    source = {"files": [str(tmp_path / "en"), str(tmp_path / "de")], "check_order": False}
    assert read(source) == [[("E1", "D1"), ("", "D2"), ("E3", ""), ("E4", "D4")]]
    with pytest.raises(UserError, match="holds source files too"):
        read(str(tmp_path))


def test_folders_pair_their_files_by_name(tmp_path):
    for number, document in enumerate(CORPUS):
        for code, lines in zip(("en", "de"), zip(*document, strict=True), strict=True):
            write(tmp_path / code / f"{number}.{code}.txt", "\n\n".join(lines))
    write(tmp_path / "de" / ".DS_Store", b"\0\1")
    sides = [str(tmp_path / "en"), str(tmp_path / "de")]
    assert read(sides) == CORPUS
    assert read(sides[1]) == [[pair[1:] for pair in document] for document in CORPUS]
    (tmp_path / "de" / "1.de.txt").unlink()
    with pytest.raises(UserError, match="document 1 is in only the first"):
        read({"format": "folder", "files": sides})


def test_subtitles_are_paired_by_their_times(tmp_path):
    def film(name, *cues):
        blocks = (f"{n}\n00:00:{a:02},000 --> 00:00:{b:02},000\n{text}\n\n" for n, (a, b, text) in enumerate(cues, 1))
        return write(tmp_path / name, "".join(blocks).replace("\n", "\r\n"))

    source = film("a.srt", (1, 3, "- Hi.\n- <i>Hello.</i>"), (4, 8, "A long\nsentence."), (20, 21, "[door]"))
    target = film("b.srt", (1, 3, "- Hi.\n- Hallo."), (4, 6, "Ein langer"), (6, 8, "Satz."))
    pairs = [("Hi.", "Hi."), ("Hello.", "Hallo."), ("A long sentence.", "Ein langer Satz."), ("[door]", "")]
    assert read([source, target]) == [pairs]


def test_a_paragraph_on_a_line_is_warned_of_and_can_be_split(tmp_path):
    sentences = ["Dr. Lang kam am 3. Mai.", "Er blieb z. B. lange!", "„Warum?“"]
    assert split_sentences(" ".join(sentences), "de") == sentences
    path, repairs = write(tmp_path / "a.txt", " ".join(sentences)), Counter()
    assert len(read(path, repairs)[0]) == 1 and "--split-sentences" in next(iter(repairs))
    assert read({"files": path, "split_sentences": True}) == [[(text,) for text in sentences]]


def test_ntrex_has_its_published_size(real_data, docfuse):
    sides = [next(real_data.glob(f"ntrex/NTREX-128/*{name}.txt")) for name in ("src.eng", "ref.deu")]
    _, output, counts = docfuse("read", *sides, "--docids", real_data / "ntrex/DOCUMENT_IDS.tsv")
    assert counts.startswith("1997 sentences in 123 documents") and "\r" not in output
