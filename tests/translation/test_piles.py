"""Files and folders on the command line: nothing is lost, overwritten or translated twice."""

import gzip
import subprocess
import sys

import pytest

from docfuse import api
from docfuse.formats.documents import DOCUMENT_FORMATS
from docfuse.translation import stream
from docfuse.translation.journal import open_journal
from docfuse.translation.sentences import SentenceTranslator

SOURCES = {
    "a.txt": "one\n\n  two\tsix\n",
    "empty.txt": "",
    "deep/er/B.MD": "# one\n\n`code` two\n",
    "deep/c.srt": "1\n00:00:01,000 --> 00:00:02,000\none\n\n",
}


@pytest.fixture
def translate(docfuse, models):
    fused = ["--tm", models["tm"], "--lm", models["lm"], "--scales", "0.3,1,0", "--beam", 2]
    return lambda source, *arguments: docfuse("translate", *fused, "--input", source, *arguments)


@pytest.fixture
def folder(tmp_path):
    for name, text in {**SOURCES, "logo.png": "x", ".git/config": "one"}.items():
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "in"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_comes_back_file_by_file(translate, fake, folder, caplog):
    fake.function = str.upper
    (folder / "z.txt.gz").write_bytes(gzip.compress(b"ten\n"))
    expected = {
        name: text.replace("one", "ONE").replace("two", "TWO").replace("six", "SIX") for name, text in SOURCES.items()
    }
    for _ in range(2):  # the second run must not take the first one's output for input
        assert translate(folder, "--output", folder / "de")[0] == 0
        assert contents(folder / "de") == expected | {"z.txt": "TEN\n"}
    assert "logo.png" in caplog.text
    assert all(not before for source, before, _ in fake.seen if source in ("one", "ten"))


def test_python_translates_files_too(fake, system, folder, tmp_path):
    fake.function = lambda text: "" if text == "six" else text.upper()
    assert api.translate_file(system, folder, tmp_path / "out") == {"an odd length": 1}
    assert (tmp_path / "out/a.txt").read_text() == "ONE\n\n  TWO\tsix\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, "a,b\n") for name in ("a.csv", "a.TSV.gz", "a.tmx", "a.json", "a.ass", "a.rst", "a.pdf")),
        *(("a.txt", text) for text in ('<?xml version="1.0"?>\n<a/>', '\n{"a": "b"}', "{\\rtf1 a}")),
        ("messages", '# A catalogue.\n#, fuzzy\nmsgid ""\nmsgstr ""\n'),
    ],
)
def test_another_format_is_refused_unless_lines_are_asked_for(translate, fake, tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    status, output, error = translate(path)
    assert (status, output) == (1, "") and ", ".join(DOCUMENT_FORMATS) in error and name in error
    assert translate(path, "--format", "lines")[1] == text.removesuffix("\n") + "\n"


def test_a_timetable_is_not_taken_for_subtitles(translate, fake, tmp_path):
    (path := tmp_path / "day.txt").write_text("12:30:00 -> 13:00:00 Lunch\n")
    assert translate(path)[1] == "12:30:00 -> 13:00:00 Lunch\n"


def test_bad_input_is_found_before_anything_is_translated(translate, fake, folder, tmp_path):
    (folder / "z.txt").write_bytes(b"good\n" * 500 + b"b\xe4d\n")
    status, _, error = translate(folder, "--output", tmp_path / "out")
    assert status == 1 and "z.txt, line 501" in error
    assert not fake.seen and not (tmp_path / "out").exists()


def test_faults_name_their_line_and_strict_withholds_their_file(translate, fake, folder, tmp_path, caplog):
    fake.function = lambda text: "" if text == "six" else text
    assert translate(folder, "--output", tmp_path / "out", "--strict")[0] == 1
    assert "a.txt, line 3: the translation is much shorter" in caplog.text and "an odd length: 1" in caplog.text
    assert set(contents(tmp_path / "out")) == {*SOURCES, ".unfinished"} - {"a.txt"}
    fake.seen.clear()
    assert translate(folder, "--output", tmp_path / "out")[0] == 0
    assert contents(tmp_path / "out") == SOURCES and not fake.seen


def test_the_input_is_never_overwritten(translate, folder):
    (folder / "link").symlink_to("a.txt")
    (folder / "hard").hardlink_to(folder / "a.txt")
    for source, output in [("a.txt", "a.txt"), ("a.txt", "link"), ("a.txt", "hard"), ("a.txt", "."), (".", ".")]:
        status, _, error = translate(folder / source, "--output", folder / output)
        assert status == 1 and "is also the input" in error
    assert (folder / "a.txt").read_text() == SOURCES["a.txt"]


def test_an_output_keeps_its_mode_and_a_dash_is_standard_output(translate, fake, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (output := tmp_path / "out").touch(0o600)
    translate(folder / "a.txt", "--output", output)
    assert output.stat().st_mode & 0o777 == 0o600
    assert translate(folder / "a.txt", "--output", "-")[1] == output.read_text() == SOURCES["a.txt"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_a_redirected_standard_output_is_appended_to(models, tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    command = [sys.executable, "-m", "docfuse", "translate", "--tm", models["tm"], "--output", "/dev/stdout"]
    with log.open("a") as appended:
        subprocess.run(command, input="♪ 1\n".encode(), stdout=appended, check=True)
    assert log.read_text() == "earlier\n♪ 1\n"


def test_an_interrupted_run_goes_on_and_ends_as_an_unbroken_one(translate, planted, tmp_path, monkeypatch):
    lines = [line for line in (planted / "test.en").read_text().splitlines() if line][:14]
    (source := tmp_path / "in.txt").write_text("".join(f"<b>%s</b> <i>{line[:5]}</i>{line[5:]}\n" for line in lines))
    monkeypatch.setattr(stream, "FIRST", 2)
    monkeypatch.setattr(stream, "MOST", 2)
    unbroken, blocks, original = translate(source)[1], [], SentenceTranslator.translate

    def interrupted(self, block):
        blocks.append(block)
        if len(blocks) == 3:
            raise KeyboardInterrupt
        return original(self, block)

    monkeypatch.setattr(SentenceTranslator, "translate", interrupted)
    assert translate(source, "--output", output := tmp_path / "out")[0] == 130 and not output.exists()
    with (tmp_path / ".out.unfinished").open("a") as journal:
        journal.write("0123456789abcdef[[{")  # as a kill may leave it
    (tmp_path / ".out.123.part").touch()
    assert translate(source, "--output", output)[0] == 0
    assert output.read_text() == unbroken and len(blocks) == 5
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "out"]


@pytest.mark.parametrize("change", [["--beam", 3], ["--no-split-sentences"], []])
def test_kept_progress_is_not_used_for_other_settings_or_text(docfuse, models, fake, tmp_path, change):
    fake.function = lambda _: ""
    (source := tmp_path / "in.txt").write_text("One. Two.\n")
    command = ["translate", "--tm", models["tm"], "--input", source, "--output", tmp_path / "out"]
    assert docfuse(*command, "--strict")[0] == 1
    source.write_text("One. Two.\n" if change else "One. Six.\n")
    fake.function = str.upper
    docfuse(*command, *change)
    assert (tmp_path / "out").read_text() == source.read_text().upper()


def test_two_runs_cannot_share_an_output(translate, folder, tmp_path):
    with open_journal(tmp_path / ".out.unfinished", None):
        assert "another run" in translate(folder / "a.txt", "--output", tmp_path / "out")[2]
