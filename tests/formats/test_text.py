import bz2
import gzip
import lzma
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docfuse.errors import UserError
from docfuse.formats.plumbing.text import read_aligned, read_lines, tidy

TEXT = "Grüße\n\nZwei Wörter\n"
SAVED = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-32": TEXT.encode("utf-32"),
    "plain, though named.gz": TEXT.encode(),
    "compressed twice": gzip.compress(lzma.compress(TEXT.encode())),
    "no final newline": TEXT.rstrip().encode(),
    "decomposed": unicodedata.normalize("NFD", TEXT).encode(),
    "gzip": gzip.compress(TEXT.encode("utf-8-sig")),
    "xz": lzma.compress(TEXT.encode()),
    "bz2": bz2.compress(TEXT.encode()),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert [tidy(line, Counter()) for line in read_lines(tmp_path / name)] == ["Grüße", "", "Zwei Wörter"]


@pytest.mark.parametrize("mark", ["\r", "\u2028", "\x85", "\f"])
def test_only_lf_ends_a_line(tmp_path, mark):
    (tmp_path / "a").write_bytes(f"a{mark}b\nc\n".encode())
    (tmp_path / "b").write_bytes(f"x\ny{mark}z\n".encode())
    rows = read_aligned([tmp_path / "a", tmp_path / "b"])
    assert [[tidy(side, Counter()) for side in row] for row in rows] == [["a b", "x"], ["c", "y z"]]


def test_an_unknown_encoding_is_refused_by_line_and_can_be_named(tmp_path):
    (path := tmp_path / "old.txt").write_bytes("fine\nGrüße\n".encode("latin-1"))
    with pytest.raises(UserError, match=r"old\.txt, line 2.*--encoding"):
        list(read_lines(path))
    assert list(read_lines(path, "latin-1")) == ["fine", "Grüße"]


def test_text_that_starts_like_bzip2_is_text(tmp_path):
    (path := tmp_path / "a.txt").write_text("BZh is a signature.\n")
    assert list(read_lines(path)) == ["BZh is a signature."]


@pytest.mark.parametrize("packer", [gzip, lzma, bz2])
def test_damage_inside_a_compressed_file_is_refused(tmp_path, packer):
    packed = packer.compress(TEXT.encode() * 50)
    (path := tmp_path / "damaged").write_bytes(packed[:10] + b"\xff" * 8 + packed[18:])
    with pytest.raises(UserError, match="damaged or cut off"):
        list(read_lines(path))


def test_a_cut_off_archive_is_refused(tmp_path):
    (path := tmp_path / "cut.gz").write_bytes(gzip.compress(TEXT.encode() * 50)[:-12])
    with pytest.raises(UserError, match="damaged or cut off"):
        list(read_lines(path))


def test_unequal_files_are_named_with_their_counts(tmp_path):
    (tmp_path / "a").write_text("1\n2\n3\n4\n")
    (tmp_path / "b").write_text("1\n2\n")
    with pytest.raises(UserError, match=r"a has 4 lines, .*b has 2 lines"):
        list(read_aligned([tmp_path / "a", tmp_path / "b"]))


@given(st.text())
def test_tidy_text_is_one_field_to_any_tool(text):
    result = tidy(text, Counter())
    assert len(result.splitlines()) <= 1
    assert "\t" not in result
    assert tidy(result, Counter()) == result
