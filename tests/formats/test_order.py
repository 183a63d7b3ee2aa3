"""Text that is out of order, and tables as spreadsheets export them: read as the clean file, or refused by line."""

import csv
import io
import json
from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from docfuse.errors import UserError
from docfuse.formats import read_named
from docfuse.sources.records import Source

HEADER = ("doc", "en", "de")
ROWS = [("a", "Hello, you.", "Hallo, du."), ("a", "Go.", "Geh."), ("b", "Yes.", "Ja."), ("b", "No.", "Nein.")]
CORPUS = [[row[1:] for row in ROWS[:2]], [row[1:] for row in ROWS[2:]]]


def read(files, repairs=None, **keys):
    source = Source.model_validate({"files": files, **keys})
    return [
        document for _, document in read_named(source.format, source.reading(Counter() if repairs is None else repairs))
    ]


def write(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


def sides(folder, *texts):
    """Write a file for each text, with a line for each character. A full stop stands for a blank line."""
    lines = ("".join(f"{sign.strip('.')}\n" for sign in text) for text in texts)
    return [write(folder / code / "1.txt", text) for code, text in zip(("en", "de"), lines, strict=True)]


def table(rows, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


@given(st.permutations("xxxxxx..."), st.permutations("xxxxxx..."))
def test_blank_lines_in_different_places_are_refused_at_the_first(tmp_path_factory, source, target):
    assume(source != target)
    first = next(number for number, pair in enumerate(zip(source, target, strict=True), 1) if len(set(pair)) == 2)
    with pytest.raises(UserError, match=rf"en/1.txt and .*de/1.txt .* first at line {first},"):
        read(sides(tmp_path_factory.mktemp("sides"), source, target))


def test_a_shifted_document_is_found_beside_a_missing_translation_and_in_a_folder(tmp_path):
    sides(tmp_path, "AB.CD.EF.G", "a..cde.f.g")
    for name in ("lines", "folder"):
        with pytest.raises(UserError, match="first at line 6"):
            read([str(tmp_path / "en"), str(tmp_path / "de")], format=name)


def test_missing_translations_are_no_shift(tmp_path):
    assert read(sides(tmp_path, "ABC", "a.c")) == [[("A", "a"), ("B", ""), ("C", "c")]]
    assert len(read(sides(tmp_path, "A.CDE", "ab.d."), repairs := Counter())[0]) == 5
    assert "check line 2" in next(iter(repairs))
    assert read(sides(tmp_path, "A.C", "ab."), check_order=False) == [[("A", "a"), ("", "b"), ("C", "")]]


cells = st.text('ab", ;\t\n', min_size=1, max_size=6).filter(str.strip)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5))
def test_a_spreadsheets_unicode_text_comes_back(tmp_path_factory, pairs):
    def quoted(cell):
        return '"' + cell.replace('"', '""') + '"' if set(cell) & set('",\t\n') else cell

    text = "".join("\t".join(map(quoted, row)) + "\r\n" for row in [HEADER, *(("a", *pair) for pair in pairs)])
    path = write(tmp_path_factory.mktemp("excel") / "Book1.txt", text.encode("utf-16"))
    assert read(path) == [[tuple(" ".join(cell.split()) for cell in pair) for pair in pairs]]


def test_a_text_file_with_a_stray_tab_stays_lines(tmp_path):
    assert read(write(tmp_path / "a.txt", "One\ttwo.\nThree.\nFour.\n")) == [[("One two.",), ("Three.",), ("Four.",)]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("cut", [1, 2])
@pytest.mark.parametrize("second", ["the same", "in capitals", "reversed", "titled"])
def test_joined_files_read_as_one(tmp_path, encoding, cut, second):
    parts = [[HEADER, *ROWS[:cut]], [HEADER, *ROWS[cut:]]]
    if second == "in capitals":
        parts[1][0] = [name.upper() for name in HEADER]
    elif second == "reversed":
        parts[1] = [row[::-1] for row in parts[1]]
    elif second == "titled":
        parts = [[("Export",), *part] for part in parts]
    joined = b"".join(table(part, quoting=csv.QUOTE_ALL).encode(encoding) for part in parts)
    assert read(write(tmp_path / "a.csv", joined), repairs := Counter()) == CORPUS
    assert repairs["repeated headers skipped"] == 1


@pytest.mark.parametrize("name", ["a.csv", "no header.tsv", "a.jsonl"])
def test_a_document_whose_rows_lie_apart_is_refused(tmp_path, name):
    rows = [ROWS[n] for n in (0, 2, 1, 3)]
    text, line = {
        "a.csv": (table([HEADER, *rows]), 4),
        "no header.tsv": (table(rows, delimiter="\t"), 3),
        "a.jsonl": ("".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in rows), 3),
    }[name]
    with pytest.raises(UserError, match=f"line {line}: the document 'a' goes on after another"):
        read(path := write(tmp_path / name, text))
    assert read(path, check_order=False) == [[row[1:]] for row in rows]
