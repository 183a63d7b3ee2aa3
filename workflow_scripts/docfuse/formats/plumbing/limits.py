"""Limits on the size of input. Each lies far above what real text needs, and bounds a reader's memory."""

from collections.abc import Iterable, Iterator

from docfuse.errors import UserError

LINE = 5_000_000  # characters
DOCUMENT = 20_000_000  # characters: six times "War and Peace"
SENTENCES = 20_000  # per document: several times a long film, so only text without boundaries is cut
JSON_FILE = 200_000_000  # characters, of a file that is parsed whole
PARSED_FILE = 100_000_000  # bytes, of a document that is parsed whole to be translated
XML_DEPTH = 100
ARCHIVE_DEPTH = 3
EXPANSION, UNCHECKED_BYTES = 200, 20_000_000  # text usually expands only fourfold


def overlong_document(name: object) -> UserError:
    return UserError(f"{name} has a document of over {DOCUMENT:,} characters; mark its boundaries, or split it")


def one_document(lines: Iterable[str], name: object) -> Iterator[str]:
    """Pass on the lines of one document, and refuse the document if it grows beyond the limit."""
    size = 0
    for line in lines:
        if (size := size + len(line) + 1) > DOCUMENT:
            raise overlong_document(name)
        yield line


def check_expansion(name: object, unpacked: int, packed: int) -> None:
    if unpacked > max(UNCHECKED_BYTES, EXPANSION * packed):
        raise UserError(f"{name} unpacks to over {EXPANSION} times its size; if that is right, unpack it yourself")
