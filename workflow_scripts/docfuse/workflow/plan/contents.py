"""The checksum of a file or folder that a user names. It is remembered, so an unchanged file is read only once."""

import hashlib
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from docfuse.errors import UserError
from docfuse.files import checksum, fingerprint, read_json, write_json
from docfuse.formats.plumbing.archives import files_in, files_to_open
from docfuse.workflow.layout import STATE

_MEMORY = STATE / "checksums"
_SECOND = 10**9
_SLOW_BYTES = 2**30


class Selection(NamedTuple):
    """A file, a whole folder, or the files that a source's `members` pattern takes from a folder."""

    path: str
    pattern: str | None = None

    @property
    def name(self) -> str:
        return self.path if self.pattern in (None, "*") else f"{self.pattern} in {self.path}"

    def files(self) -> dict[str, Path]:
        """Each file by its name in the folder. A single file has the empty name."""
        if not (root := Path(self.path)).is_dir():
            return {"": root} if root.exists() else {}
        found = files_in(root)
        return {name: found[name] for name in sorted(files_to_open(found, self.pattern) if self.pattern else found)}


def content_of(selection: Selection) -> str:
    """A file's SHA-256. A folder's is that of a list with the SHA-256 and the name of each of its files."""
    memory = _MEMORY / fingerprint([os.path.realpath(selection.path), selection.pattern])
    try:
        remembered = read_json(memory)
    except (OSError, UserError):
        remembered = {}
    found = {name: _look_at(file, remembered.get(_key(name))) for name, file in selection.files().items()}
    if (entries := {_key(name): entry for name, entry in found.items()}) != remembered:
        with suppress(OSError):  # someone may only be looking at another person's experiment
            write_json(memory, entries)
    if "" in found:
        return str(found[""]["sha256"])
    return hashlib.sha256(os.fsencode("".join(f"{e['sha256']}  {name}\n" for name, e in found.items()))).hexdigest()


def _key(name: str) -> str:
    """A file's name need not be valid Unicode, which JSON must be."""
    return os.fsencode(name).hex()


def _look_at(file: Path, remembered: dict[str, Any] | None) -> dict[str, Any]:
    """The file's SHA-256, and the state in which it has that. The file is read only if its state is a new one.

    A program can set a file's modification time back, but not its `ctime`. The device is no part of the state, since
    each node of a cluster has its own number for it.
    """
    try:
        now, status = time.time_ns(), file.stat()
        state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        if remembered and remembered["state"] == state:
            return remembered
        if status.st_size >= _SLOW_BYTES:
            print(f"docfuse: reading {file} once, for its checksum", file=sys.stderr, flush=True)
        # A second change within one tick of the file system's clock would leave the state as it is.
        tick = _SECOND // 50 if status.st_ctime_ns % _SECOND else 2 * _SECOND
        return {"sha256": checksum("sha256", file), "state": state if abs(now - status.st_ctime_ns) > tick else None}
    except OSError:  # the job that needs the file says what is wrong with it
        return {"sha256": "unreadable", "state": None}
