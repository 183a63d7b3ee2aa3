"""Text files as people save them, read as lines that end at LF alone."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from typing import Any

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


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield lines without their LF or CRLF. Compression and a byte-order mark are recognised by content."""
    with ExitStack() as stack:
        stream: Any = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
        try:
            for magic, opener in _COMPRESSED:
                if re.match(magic, stream.peek(8)):
                    stream = stack.enter_context(opener(stream))  # type: ignore[operator]
            encoding = next((name for mark, name in _MARKS if stream.peek(4).startswith(mark)), encoding)
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="\n")
            stack.callback(text.detach)
            yield from _checked(text, path, encoding)
        except (EOFError, OSError, UnicodeError, lzma.LZMAError, zlib.error) as error:
            raise UserError(f"{path} is damaged or cut off ({error}); get a fresh copy") from error
        except LookupError as error:
            raise UserError(f"unknown encoding '{encoding}' for {path}; try latin-1 or cp1252") from error


def _checked(text: Iterable[str], path: Path, encoding: str) -> Iterator[str]:
    for number, line in enumerate(text, 1):
        if _UNDECODABLE.search(line):
            raise UserError(
                f"{path}, line {number}: not {encoding} text; name the encoding with --encoding or the "
                "source's `encoding` key (such as latin-1, cp1252 or utf-16-le)"
            )
        yield line.removesuffix("\n").removesuffix("\r")


def read_aligned(paths: Sequence[Path], encoding: str = "utf-8") -> Iterator[tuple[str, ...]]:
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


def tidy(text: str, repairs: Counter[str]) -> str:
    """One sentence on one line: composed accents, single spaces and no control characters."""
    if not unicodedata.is_normalized("NFC", text):
        text = unicodedata.normalize("NFC", text)
        repairs["sentences with accents composed"] += 1
    text, breaks = _BREAKS.subn(" ", text)
    if breaks:
        repairs["sentences with control characters replaced"] += 1
    return re.sub("  +", " ", text).strip()
