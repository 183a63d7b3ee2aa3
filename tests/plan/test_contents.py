import hashlib
import os
import shutil
import time
from pathlib import Path

import pytest

from docfuse.formats.plumbing.archives import Members, each_file
from docfuse.workflow.plan import contents
from docfuse.workflow.plan.contents import Selection, content_of

FOLDER = Selection("corpus")


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    os.utime(path, (1000, 1000))


def pass_a_tick():
    time.sleep(0.03)


@pytest.fixture(autouse=True)
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("corpus/a.en", "corpus/x/y/z/b.en", "outside/c.en", "outside/folder/d.en", "outside/other/d.en"):
        write(name, name[8:13].ljust(5))
    Path("corpus/c.en").symlink_to("../outside/c.en")
    Path("corpus/linked").symlink_to("../outside/folder")
    pass_a_tick()


@pytest.fixture
def read(monkeypatch):
    """The files that have been read for their checksums."""
    found, real = [], contents.checksum
    monkeypatch.setattr(contents, "checksum", lambda algorithm, path: found.append(str(path)) or real(algorithm, path))
    return found


def test_the_checksums_are_those_of_sha256sum():
    sums = {name: hashlib.sha256(Path("corpus", name).read_bytes()).hexdigest() for name in FOLDER.files()}
    assert list(sums) == ["a.en", "c.en", "linked/d.en", "x/y/z/b.en"]
    assert content_of(Selection("corpus/a.en")) == sums["a.en"]
    listing = "".join(f"{digest}  {name}\n" for name, digest in sums.items())
    assert content_of(FOLDER) == hashlib.sha256(listing.encode()).hexdigest()


CHANGES = {
    "the same size and date": lambda: write("corpus/x/y/z/b.en", "12345"),
    "behind a link": lambda: write("outside/c.en", "12345"),
    "in a linked folder": lambda: write("outside/folder/d.en", "12345"),
    "a link that leads elsewhere": lambda: (
        Path("outside/folder").rename("old"),
        Path("outside/other").rename("outside/folder"),
    ),
    "deleted": lambda: Path("corpus/a.en").unlink(),
    "renamed": lambda: Path("corpus/a.en").rename("corpus/b.en"),
    "an empty file": lambda: write("corpus/empty", ""),
    "a name that is not Unicode": lambda: write(os.fsdecode(b"corpus/caf\xe9"), ""),
}
HARMLESS = {
    "touched": lambda: os.utime("corpus/a.en"),
    "copied": lambda: (shutil.copytree("corpus", "copy"), shutil.rmtree("corpus"), Path("copy").rename("corpus")),
    "hidden files": lambda: (write("corpus/.git/index", "1"), write("corpus/x/.DS_Store", "1")),
    "a circle of links": lambda: Path("corpus/x/y/up").symlink_to(".."),
    "a second name for a subfolder": lambda: Path("corpus/latest").symlink_to("x/y"),
    "a link to the folder above": lambda: Path("corpus/up").symlink_to(".."),
    "a link back from a linked folder": lambda: Path("outside/folder/back").symlink_to("../../corpus"),
    "links to nothing": lambda: (Path("corpus/lost").symlink_to("nothing"), Path("corpus/self").symlink_to("self")),
    "a pipe": lambda: os.mkfifo("corpus/pipe"),
    "a damaged memory": lambda: next(Path(".snakemake/docfuse/checksums").iterdir()).write_text("{"),
}


@pytest.mark.parametrize("name", CHANGES | HARMLESS)
def test_only_a_change_of_content_changes_a_folders_checksum(name):
    before = content_of(FOLDER)
    (CHANGES | HARMLESS)[name]()
    assert (content_of(FOLDER) != before) == (name in CHANGES)


def test_an_unchanged_file_is_read_once(read):
    assert content_of(FOLDER) == content_of(FOLDER) and len(read) == 4
    os.utime("corpus/a.en")
    pass_a_tick()
    assert content_of(FOLDER) == content_of(FOLDER) and read[4:] == ["corpus/a.en"]


def test_a_file_is_not_remembered_while_it_could_change_within_the_same_tick(read, monkeypatch):
    monkeypatch.setattr(contents.time, "time_ns", lambda: Path("corpus/a.en").stat().st_ctime_ns)
    assert content_of(Selection("corpus/a.en")) == content_of(Selection("corpus/a.en")) and len(read) == 2


def test_checksums_need_no_place_to_be_remembered():
    before = content_of(FOLDER)
    shutil.rmtree(".snakemake")
    Path(".snakemake").touch()
    assert content_of(FOLDER) == before


def test_a_source_reads_the_files_behind_links():
    opened = [name for name, _ in each_file(Members(Path("corpus"), "*.en"))]
    assert opened == ["corpus/a.en", "corpus/c.en", "corpus/linked/d.en", "corpus/x/y/z/b.en"]


@pytest.mark.parametrize("pattern", ["*", "*.de", "x/*.de", "packed.it"])
def test_a_pattern_selects_the_files_that_a_source_opens(pattern):
    for name in ("data/a.de", "data/x/b.de.gz", "data/c.en", "data/a.de~", "packed/packed.it"):
        write(name, "text")
    shutil.make_archive("data/x/all", "tar", "packed")
    opened = [
        name.removeprefix("data/").removesuffix("/./packed.it") for name, _ in each_file(Members(Path("data"), pattern))
    ]
    assert list(Selection("data", pattern).files()) == opened
