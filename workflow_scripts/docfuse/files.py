"""Writing files and folders safely: atomic replacement, locks, JSON and checksums."""

import glob
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, TextIO, TypeVar

from pydantic import ValidationError

from docfuse.errors import UserError
from docfuse.records import Record

R = TypeVar("R", bound=Record)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path at which to build a file or folder. It is renamed to `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        if draft.is_dir() and path.is_dir():
            shutil.rmtree(path)
        draft.replace(path)
    finally:
        _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Remove the unfinished drafts of `path` that killed jobs left. The caller must hold the path's lock."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.part"):
        if draft.name.removeprefix(f".{path.name}.").removesuffix(".part").isdecimal():
            _remove(draft)


@contextmanager
def workspace(path: Path) -> Iterator[Path]:
    """Yield an empty working folder for making `path`, and remove it afterwards.

    It replaces any such folder that a killed job left, so the caller must hold the path's lock.
    """
    folder = path.with_name(f".{path.name}.work")
    _remove(folder)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        _remove(folder)


def try_lock(stream: IO[Any], wait: bool = False) -> bool:
    """Lock a file until it is closed or its process ends. Returns False if another process holds the lock."""
    from filelock import lock_descriptor  # slow to import

    try:
        return lock_descriptor(stream.fileno(), blocking=wait)
    except OSError:
        # The file system has no locks, so every request is granted. FileLock would fall back to a marker file here,
        # which a killed process leaves behind.
        return True


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Hold the lock for making `path` during the block, waiting first if another process holds it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("a") as stream:
        try_lock(stream, wait=True)
        yield


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    with atomic(path) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def atomic_text(path: Path) -> Iterator[TextIO]:
    """Open a text file that replaces `path` only if the block succeeds.

    A symbolic link is followed. A pipe or device cannot be replaced, so it is written to directly. A folder is an
    error.
    """
    special = path.exists() and not path.is_file()
    with (
        nullcontext(path) if special else atomic(path.resolve()) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as stream,
    ):
        yield stream


def cache_folder() -> Path:
    """The folder for what docfuse keeps only to save time. Raises RuntimeError for a user without a home."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "docfuse")


def link_folder(source: Path, destination: Path) -> None:
    """Copy a folder's files as hard links, which take no space, or as real copies where linking fails."""
    with atomic_folder(destination) as draft:
        for file in source.iterdir():
            try:
                (draft / file.name).hardlink_to(file)
            except OSError:
                shutil.copyfile(file, draft / file.name)


def write_text(path: Path, text: str) -> None:
    with atomic_text(path) as stream:
        stream.write(text)


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=1) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}") from error


def read_record(kind: type[R], path: Path, newest: int, remedy: str) -> R:
    """Read a record that users keep on disk, and refuse it if its format version is later than `newest`."""
    fields = read_json(path)
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > newest:
        raise UserError(f"{path} has format version {version}, newer than {newest}; update docfuse")
    return checked(kind, fields, path, remedy)


def checked(kind: type[R], fields: Any, path: Path | str, remedy: str) -> R:
    """Validate `fields` as a record. The first error becomes a UserError that names `path` and the remedy."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}; {remedy}") from error


def checksum(algorithm: str, *paths: Path) -> str:
    """The hexadecimal checksum of the files' bytes, taken one after another."""
    digest = hashlib.new(algorithm, usedforsecurity=False)
    for path in paths:
        with path.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def fingerprint(value: Any) -> str:
    """A short, stable hash of any value that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
