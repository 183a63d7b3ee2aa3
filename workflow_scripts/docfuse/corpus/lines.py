"""Text files as people save them, read as lines that end at LF alone."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from docfuse.corpus.archives import DAMAGE, Location, damaged, only_file
from docfuse.errors import UserError

STANDARD_INPUT = Path("-")

_COMPRESSED = [(rb"\x1f\x8b", gzip.open), (rb"\xfd7zXZ\x00", lzma.open), (rb"BZh[1-9]1AY", bz2.open)]
_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
# Control characters, and everything that some other tool takes for the end of a line or field.
_BREAKS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_UNDECODABLE = re.compile("[\x00\udc80-\udcff]")


@contextmanager
def decompressed(raw: IO[bytes], name: object) -> Iterator[Any]:
    """Compression is recognised by content. Damage that shows within the block becomes a message."""
    with ExitStack() as stack:
        stream: Any = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
        try:
            for magic, opener in _COMPRESSED:
                if re.match(magic, stream.peek(8)):
                    stream = stack.enter_context(opener(stream))  # type: ignore[operator]
            yield stream
        except (*DAMAGE, UnicodeError) as error:
            raise damaged(name, error) from error


def text_lines(raw: IO[bytes], name: object, encoding: str, dropped: Counter[str] | None = None) -> Iterator[str]:
    """Lines without their LF or CRLF. One that is not in the encoding is refused, or counted in `dropped`."""
    with decompressed(raw, name) as stream:
        encoding = next((known for mark, known in _MARKS if stream.peek(4).startswith(mark)), encoding)
        try:
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="\n")
        except LookupError as error:
            raise UserError(f"unknown encoding '{encoding}' for {name}; try latin-1 or cp1252") from error
        try:
            for number, whole in enumerate(text, 1):
                line = whole.removesuffix("\n").removesuffix("\r")
                if line.isprintable() or not _UNDECODABLE.search(line):  # the first test is the faster
                    yield line
                elif dropped is not None:
                    dropped[f"lines dropped that are not {encoding} text"] += 1
                else:
                    raise UserError(
                        f"{name}, line {number}: not {encoding} text; name the encoding with --encoding or the "
                        "source's `encoding` key (such as latin-1, cp1252 or utf-16-le)"
                    )
        finally:
            if not text.closed:
                text.detach()  # the stream is its owner's to close


def read_lines(file: Location, encoding: str = "utf-8", dropped: Counter[str] | None = None) -> Iterator[str]:
    with nullcontext(sys.stdin.buffer) if file == STANDARD_INPUT else only_file(file) as stream:
        yield from text_lines(stream, file, encoding, dropped)


def read_aligned(paths: Sequence[Location], encoding: str = "utf-8") -> Iterator[tuple[str, ...]]:
    """Yield the files' lines side by side, and refuse files of unequal length."""
    readers = [read_lines(path, encoding) for path in paths]
    for number, row in enumerate(zip_longest(*readers)):
        if None in row:
            counts = [
                f"{path} has {number + (line is not None) + sum(1 for _ in reader)} lines"
                for path, line, reader in zip(paths, row, readers, strict=True)
            ]
            raise UserError(f"{', '.join(counts)}; they must match line for line")
        yield row


def read_tidy_rows(paths: Sequence[Location], encoding: str, repairs: Counter[str]) -> list[list[str]]:
    return [[tidy(side, repairs) for side in row] for row in read_aligned(paths, encoding)]


def tidy(text: str, repairs: Counter[str]) -> str:
    """One sentence on one line: composed accents, single spaces and no control characters."""
    if not unicodedata.is_normalized("NFC", text):
        text = unicodedata.normalize("NFC", text)
        repairs["sentences with accents composed"] += 1
    if not text.isprintable():  # nearly all text is, and this test is much faster than the search
        text, breaks = _BREAKS.subn(" ", text)
        if breaks:
            repairs["sentences with control characters replaced"] += 1
    return (re.sub("  +", " ", text) if "  " in text else text).strip()
