"""Reads text files as people save them: compressed or not, in any encoding, with LF or CRLF ending the lines."""

import codecs
import io
import json
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any, TextIO

from docfuse.errors import UserError
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.archives import DAMAGE, Location, damaged, only_file

STANDARD_INPUT = Path("-")

# xopen alone would take any text that starts with "BZh" for bzip2, so it is given only files that start like this.
_COMPRESSED = re.compile(rb"\x1f\x8b|\xfd7zXZ\x00|BZh[1-9]1AY")
# webencodings cannot replace this table: it reads UTF-32 as UTF-16, and knows neither `latin-1` nor `utf-16-le`.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
# Control characters, and everything that some other tool takes for the end of a line or field.
_BREAKS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]")
_UNDECODABLE = re.compile("[\x00\udc80-\udcff]")


class _Counted(io.RawIOBase):
    """A stream that counts the bytes read from it.

    Given `packed`, the compressed stream behind it, it refuses to expand beyond the limit.
    """

    def __init__(self, stream: Any, name: object, packed: "_Counted | None" = None) -> None:
        self._stream, self._name, self._packed, self.count = stream, name, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self.count += (size := self._stream.readinto1(buffer))
        except UserError:
            raise
        except Exception as error:  # each of xopen's back ends has its own exception for damaged data
            raise damaged(self._name, error) from error
        if self._packed:
            limits.check_expansion(self._name, self.count, self._packed.count)
        return size


@contextmanager
def decompressed(raw: IO[bytes], name: object) -> Iterator[Any]:
    """Yield the stream's bytes, decompressed if they are gzip, xz or bzip2. Damage becomes a UserError."""
    with ExitStack() as stack:
        stream: Any = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
        packed = None
        try:
            for _ in range(limits.ARCHIVE_DEPTH):  # a file may have been compressed more than once
                if not _COMPRESSED.match(stream.peek(8)):
                    break
                from xopen import xopen  # slow to import

                counted = _Counted(stream, name)
                packed = packed or counted
                unpacked = stack.enter_context(xopen(io.BufferedReader(counted), "rb", threads=0))
                stream = io.BufferedReader(_Counted(unpacked, name, packed), 1 << 16)
            yield stream
        except (*DAMAGE, UnicodeError) as error:
            raise damaged(name, error) from error


@contextmanager
def _decoded(raw: IO[bytes], name: object, encoding: str) -> Iterator[TextIO]:
    """Yield the stream as text. A byte-order mark takes precedence over `encoding`."""
    with decompressed(raw, name) as stream:
        if re.match(rb"PK\x03\x04|\xd0\xcf\x11\xe0|%PDF-", stream.peek(5)):
            raise UserError(f"{name} is an office file, a PDF or an archive; save it as CSV or as plain text")
        encoding = next((known for known, marks in _MARKS.items() if stream.peek(4).startswith(marks)), encoding)
        try:
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="\n")
        except LookupError as error:
            raise UserError(f"unknown encoding '{encoding}' for {name}; try latin-1 or cp1252") from error
        try:
            yield text
        finally:
            if not text.closed:
                text.detach()  # the caller closes the stream


def text_lines(
    raw: IO[bytes], name: object, encoding: str, dropped: Counter[str] | None = None, longest: int | None = None
) -> Iterator[str]:
    """Yield the lines without their LF or CRLF. In a file without any LF, CR ends a line, as on old Macs.

    A line that is too long or not in the encoding is refused. If `dropped` is given, such a line is skipped and counted
    there instead.
    """
    longest = longest or limits.LINE
    with _decoded(raw, name, encoding) as text:
        pieces = iter(partial(text.readline, longest + 1), "")
        for number, whole in enumerate(pieces, 1):
            if len(whole) > longest and not whole.endswith("\n"):
                if dropped is None:
                    raise UserError(f"{name}, line {number}: over {longest:,} characters; end each sentence with LF")
                dropped["overlong lines dropped"] += 1
                next((piece for piece in pieces if piece.endswith("\n")), None)
                continue
            line = whole.rstrip("\r\n")
            if line.isprintable():  # nearly all text is, and this test is the fastest
                yield line
            elif not _UNDECODABLE.search(line):
                yield from line.split("\r") if number == 1 and not whole.endswith("\n") else [line]
            elif dropped is not None:
                dropped[f"lines dropped that are not {encoding} text"] += 1
            else:
                raise UserError(
                    f"{name}, line {number}: not {text.encoding} text; name the encoding with --encoding or the "
                    "source's `encoding` key (such as latin-1, cp1252 or utf-16-le)"
                )


def opened(file: Location) -> AbstractContextManager[IO[bytes]]:
    return nullcontext(sys.stdin.buffer) if file == STANDARD_INPUT else only_file(file)


def read_lines(file: Location, encoding: str = "utf-8", dropped: Counter[str] | None = None) -> Iterator[str]:
    with opened(file) as stream:
        yield from text_lines(stream, file, encoding, dropped)


def parse_json(text: str, place: object) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        reason = error if isinstance(error, ValueError) else "nested too deeply"
        raise UserError(f"{place} is not valid JSON ({reason}); check the file and its format") from error


def read_json_file(file: Location, encoding: str = "utf-8") -> Any:
    whole = io.StringIO()
    with opened(file) as stream:
        for line in text_lines(stream, file, encoding, longest=limits.JSON_FILE):
            whole.write(line + "\n")
            if whole.tell() > limits.JSON_FILE:
                raise UserError(f"{file} has over {limits.JSON_FILE:,} characters; convert it to JSON Lines")
    return parse_json(whole.getvalue(), file)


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


def tidy(text: str, repairs: Counter[str]) -> str:
    """Make the text safe as one field on one line: compose accents, replace control characters, collapse spaces."""
    if not unicodedata.is_normalized("NFC", text):
        text = unicodedata.normalize("NFC", text)
        repairs["sentences with accents composed"] += 1
    if not text.isprintable():  # nearly all text is, and this test is much faster than the search
        text, breaks = _BREAKS.subn(" ", text)
        if breaks:
            repairs["sentences with control characters replaced"] += 1
    return (re.sub("  +", " ", text) if "  " in text else text).strip()
