"""Reads the files inside a zip archive, a tar archive or a folder. Nothing is ever unpacked onto the disk."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, cast

from docfuse.errors import UserError
from docfuse.formats.plumbing import limits

DAMAGE = (EOFError, OSError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error)
"""The exceptions that reading a damaged or cut-off file can raise."""

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_COMPRESSION = re.compile(r"\.(gz|bz2|xz)$")
Entry = tuple[str, IO[bytes]]


@dataclass(frozen=True)
class Members:
    """The files in an archive or folder whose paths end in a glob pattern. Nested archives are searched too."""

    container: Path
    pattern: str

    def __str__(self) -> str:
        return f"{self.pattern} in {self.container}"


Location = Path | Members


def locate(path: Path, pattern: str | None) -> Location:
    """Apply the pattern if `path` is an archive or folder.

    Any other file is taken to be the member itself, already unpacked.
    """
    return Members(path, pattern or "*") if path.is_dir() or _ARCHIVE.search(path.name) else path


def each_file(location: Location) -> Generator[Entry, None, None]:
    """Yield the name and the open stream of every file. Each stream is closed when the next one is asked for."""
    stream: IO[bytes]
    if isinstance(location, Path):
        with location.open("rb") as stream:
            yield str(location), stream
        return
    found = False
    try:
        for name, stream in _search(location.container, location.pattern):
            found = True
            yield f"{location.container}/{name}", stream
    except DAMAGE as error:
        raise damaged(location.container, error) from error
    if not found:
        raise UserError(
            f"{location.container} holds no {location.pattern}; correct the source's `members`, or give the "
            "file itself as the `path` of its entry in `data`"
        )


@contextmanager
def only_file(location: Location) -> Iterator[IO[bytes]]:
    """Open the single file that a format needs. If a second file matches, it is refused rather than left unread."""
    with closing(each_file(location)) as files:
        first, stream = next(files)
        yield stream
        for second, _ in files:
            raise UserError(f"both {first} and {second} match; name one in the source's `members`")


def damaged(name: object, error: BaseException) -> UserError:
    return UserError(f"{name} is damaged or cut off ({error}); get a fresh copy")


def _matches(name: str, pattern: str) -> bool:
    path = PurePosixPath(name)
    hidden = any(part.startswith(".") for part in path.parts)  # also `..`, and the `._x` files of macOS
    hidden = hidden or path.name.lower() in ("thumbs.db", "desktop.ini") or path.name.endswith("~")
    return not hidden and (path.match(pattern) or PurePosixPath(_COMPRESSION.sub("", name)).match(pattern))


def files_in(folder: Path) -> dict[str, Path]:
    """Each file of a folder that is not hidden, at any depth, by its name in the folder.

    Unlike `rglob`, this follows links to other folders. A link such as `latest -> 2024` or `up -> ..` is not followed,
    since it would give the same files again.
    """
    return {path.relative_to(folder).as_posix(): path for path in sorted(_walk(folder, (folder.resolve(),)))}


def _walk(folder: Path, roots: tuple[Path, ...]) -> Iterator[Path]:
    """`roots` are the real paths of the folder that is searched, and of the links that have led here."""
    with suppress(PermissionError):
        for path in (path for path in folder.iterdir() if not path.name.startswith(".")):
            if path.is_file():
                yield path
            elif path.is_dir() and not path.is_symlink():
                yield from _walk(path, roots)
            elif path.is_dir() and not any(_overlaps(path.resolve(), root) for root in roots):
                yield from _walk(path, (*roots, path.resolve()))


def _overlaps(folder: Path, root: Path) -> bool:
    """True if the folder holds the root, or is one of the root's subfolders that are not hidden."""
    if folder.is_relative_to(root):
        return not any(part.startswith(".") for part in folder.relative_to(root).parts)
    return root.is_relative_to(folder)


def files_to_open(names: Collection[str], pattern: str) -> list[str]:
    """The files of a folder that a pattern reads. Its archives are opened only if none of its plain files match."""
    unpacked = [name for name in names if not _ARCHIVE.search(name) and _matches(name, pattern)]
    return unpacked or [name for name in names if _ARCHIVE.search(name)]


def _search(container: Path, pattern: str) -> Iterator[Entry]:
    """Yield the matching files."""
    if not container.is_dir():
        with container.open("rb") as stream:
            yield from _Packing(container, pattern).members(container.name, stream, 1)
        return
    files = files_in(container)
    for name in files_to_open(files, pattern):
        with files[name].open("rb") as stream:
            yield from _Packing(files[name], pattern).visit(name, stream, 0)


class _Packing:
    """Walks through one file on disk and the archives inside it, and limits how much is unpacked from it."""

    def __init__(self, path: Path, pattern: str) -> None:
        self._path, self._pattern, self._size, self._unpacked = path, pattern, path.stat().st_size, 0

    def visit(self, name: str, stream: IO[bytes], depth: int) -> Iterator[Entry]:
        if _ARCHIVE.search(name):
            yield from ((f"{name}/{inner}", data) for inner, data in self.members(name, stream, depth + 1))
        else:
            yield name, stream

    def _is_wanted(self, member: str, size: int) -> bool:
        self._unpacked += size
        limits.check_expansion(self._path, self._unpacked, self._size)
        return _matches(member, "*" if _ARCHIVE.search(member) else self._pattern)

    def members(self, name: str, stream: IO[bytes], depth: int) -> Iterator[Entry]:
        if depth > limits.ARCHIVE_DEPTH:
            raise UserError(f"{self._path} nests archives more than {limits.ARCHIVE_DEPTH} deep; unpack it yourself")
        if name.lower().endswith(".zip"):
            with zipfile.ZipFile(stream) as zipped:
                for info in sorted(zipped.infolist(), key=lambda info: info.filename):
                    if not info.is_dir() and self._is_wanted(info.filename, info.file_size):
                        if info.flag_bits & 1:
                            raise UserError(f"{self._path} needs a password; unpack it yourself")
                        with zipped.open(info) as data:
                            yield from self.visit(info.filename, data, depth)
        else:
            with tarfile.open(fileobj=stream) as tar:
                for entry in tar:
                    if self._is_wanted(entry.name, entry.size + tarfile.BLOCKSIZE) and entry.isfile():
                        yield from self.visit(entry.name, cast(IO[bytes], tar.extractfile(entry)), depth)
