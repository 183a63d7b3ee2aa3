"""Where a translation is written: standard output, a device, or a file that appears whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from docfuse.files import atomic, remove_drafts

STANDARD_OUTPUT = Path("-")


def is_stream(path: Path) -> bool:
    """True for a pipe, a device or an open descriptor, which must be written to and never replaced."""
    is_descriptor = Path(os.path.abspath(path)).parent in (Path("/dev/fd"), Path("/proc/self/fd"))  # noqa: PTH100
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    return path in (STANDARD_OUTPUT, Path("/dev/stdout"), Path("/dev/stderr")) or is_descriptor or is_special


@contextmanager
def opened_output(path: Path) -> Iterator[IO[bytes]]:
    """A file that is replaced keeps its permissions, and a symbolic link is followed."""
    if path == STANDARD_OUTPUT:
        sys.stdout.flush()
        yield sys.stdout.buffer
    elif is_stream(path):
        with path.open("ab") as stream:
            yield stream
    else:
        with atomic(path.resolve()) as draft, draft.open("wb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream


def remove_drafts_of(outputs: Iterable[Path]) -> None:
    """Remove the half-written files that a killed run left. Each folder is listed once, however many files it has."""
    wanted = set(outputs)
    for folder in {output.parent for output in wanted}:
        for draft in list(folder.glob(".*.part")):
            if (output := folder / draft.name[1:].rsplit(".", 2)[0]) in wanted:
                remove_drafts(output)
