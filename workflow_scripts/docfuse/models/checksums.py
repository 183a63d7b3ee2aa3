"""The checksums of a folder's binary files, in which nothing else would reveal a changed byte.

The file is in the format of `sha256sum`. A folder without one, such as an older model folder, is not checked.
"""

import re
from pathlib import Path

from docfuse.errors import UserError
from docfuse.files import checksum

CHECKSUMS = "checksums.sha256"
_LINE = re.compile(r"([0-9a-f]{64}) [ *](.+)")


def write_checksums(folder: Path) -> None:
    """Note every file but the folder's own JSON files. Those are checked as they are parsed, and may be edited."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    noted = (path for path in files if not (path.parent == folder and path.suffix == ".json"))
    lines = [f"{checksum('sha256', path)}  {path.relative_to(folder).as_posix()}\n" for path in noted]
    (folder / CHECKSUMS).write_text("".join(lines), encoding="utf-8")


def verify_checksums(folder: Path) -> None:
    if not (path := folder / CHECKSUMS).exists():
        return
    for line in path.read_text(encoding="utf-8", errors="replace").splitlines() or [""]:
        if not (noted := _LINE.fullmatch(line)):
            raise UserError(f"{path} is damaged; copy the folder again")
        if not (file := folder / noted[2]).is_file() or checksum("sha256", file) != noted[1]:
            raise UserError(
                f"{file} is missing or damaged: it does not have the checksum that it was saved with. Copy the folder "
                f"again; or, if you changed the file yourself, delete {path}"
            )
