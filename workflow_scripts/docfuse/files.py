"""Whole files and folders: atomic writing, JSON and checksums."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO, TypeVar

from pydantic import ValidationError

from docfuse.errors import UserError
from docfuse.records import Record

R = TypeVar("R", bound=Record)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a name to build a file or folder under; it becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield draft
        if draft.is_dir() and path.is_dir():
            shutil.rmtree(path)
        draft.replace(path)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    with atomic(path) as draft:
        draft.mkdir()
        yield draft


@contextmanager
def atomic_text(path: Path) -> Iterator[TextIO]:
    """A link is followed. A pipe or device cannot be replaced, so it is written to; a folder is an error."""
    special = path.exists() and not path.is_file()
    with (
        nullcontext(path) if special else atomic(path.resolve()) as draft,
        draft.open("w", encoding="utf-8", newline="\n") as stream,
    ):
        yield stream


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
    """A record that users keep, which must not be of a later format version than `newest`."""
    fields = read_json(path)
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > newest:
        raise UserError(f"{path} has format version {version}, newer than {newest}; update docfuse")
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}; {remedy}") from error


def sha256(*paths: Path) -> str:
    """The checksum of the files' bytes, one after another."""
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def fingerprint(value: Any) -> str:
    """A short, stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
