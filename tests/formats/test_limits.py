"""Input beyond the stated limits is refused before it has filled the memory."""

import gzip
import io
import tracemalloc
import zipfile
from collections import Counter

import pytest

from docfuse.errors import UserError
from docfuse.formats import read_named
from docfuse.formats.plumbing import limits
from docfuse.sources.records import Source

UNIT = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>b</seg></tuv></tu>'


def refusal(path):
    """The message, and the most memory that reading took."""
    tracemalloc.start()
    try:
        with pytest.raises(UserError) as error:
            source = Source.model_validate(str(path))
            for _ in read_named(source.format, source.reading(Counter())):
                pass
        return str(error.value), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def zipped(name, content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


def nested(depth):
    return zipped("inner.zip", nested(depth - 1)) if depth > 1 else zipped("a.txt", "text")


TOO_MUCH = {
    "line.txt": (lambda: b"a" * 20 * limits.LINE, "over 5,000,000 characters"),
    "document.txt": (lambda: (b"a" * 99_999 + b"\n") * 1000, "a document of over 20,000,000"),
    "deep.tmx": (lambda: b"<a>" * 10**7, "more than 100 deep"),
    "endless.tmx": (lambda: b"<tmx><tu><seg>" + b"a" * 10**8, "without a whole <tu>"),
    "packed.txt.gz": (lambda: gzip.compress((b"a" * 9_999 + b"\n\n") * 10_000), "over 200 times its size"),
    "packed.zip": (lambda: zipped("a.txt", b"a\n" * 5 * 10**7), "over 200 times its size"),
    "nested.zip": (lambda: nested(limits.ARCHIVE_DEPTH + 1), "nests archives"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_too_much_is_refused_in_little_memory(tmp_path, name):
    content, expected = TOO_MUCH[name]
    (path := tmp_path / name).write_bytes(content())
    message, peak = refusal(path)
    path.unlink()
    assert expected in message and peak < 50e6


@pytest.mark.parametrize("declaration", ['<!ENTITY e SYSTEM "{}">', '<!ENTITY e "ha"><!ENTITY f "&e;&e;">'])
def test_xml_loads_no_entity(tmp_path, declaration):
    (outside := tmp_path / "outside.txt").write_text("private words")
    text = f"<!DOCTYPE tmx [{declaration.format(outside.as_uri())}]><tmx>{UNIT.format('&e;')}</tmx>"
    (tmp_path / "a.tmx").write_text(text)
    assert "has the entity &e;" in refusal(tmp_path / "a.tmx")[0]


def test_xml_reads_no_outside_definitions(tmp_path):
    (outside := tmp_path / "outside.dtd").write_text('<!ENTITY e "private words">')
    (tmp_path / "a.tmx").write_text(f'<!DOCTYPE tmx SYSTEM "{outside.as_uri()}"><tmx>{UNIT.format("&e;")}</tmx>')
    assert "has the entity &e;" in refusal(tmp_path / "a.tmx")[0]
