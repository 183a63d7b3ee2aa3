"""Fetches a source's file, from a mirror folder if that has it, and verifies the file.

This calls requests directly, because pooch cannot resume a download.
"""

import os
import re
import shutil
import time
from pathlib import Path

import requests
from urllib3.exceptions import HTTPError

from docfuse.errors import UserError
from docfuse.files import atomic, checksum
from docfuse.sources.records import Download

_ATTEMPTS = 5  # give up after this many requests in a row that bring no new bytes
_PAUSE_SECONDS = 1.0  # doubled after each such request
_TIMEOUT_SECONDS = 60
_BUSY = (408, 429, 500, 502, 503, 504)
_WEB_PAGE = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.IGNORECASE)
_MAGIC = {".gz": b"\x1f\x8b", ".tgz": b"\x1f\x8b", ".zip": b"PK", ".xz": b"\xfd7zXZ", ".bz2": b"BZh"}


class _Failure(Exception):
    """A download failed in a way that trying again would not help."""


def fetch(download: Download, output: Path, mirror: Path | None, entry: str | None = None) -> str:
    """Write the verified file to `output`, and return where it came from. `entry` is the file's key in `data`."""
    namesakes = sorted(p for p in mirror.rglob("*") if p.name == download.file_name and p.is_file()) if mirror else []
    faults = {}
    for path in namesakes:
        faults[path] = _fault(download, path)
        if not faults[path]:
            with atomic(output) as draft:
                shutil.copyfile(path, draft)
            return str(path)

    partial = output.with_name(f".{output.name}.download")  # outlives a killed job, so the next one resumes
    output.parent.mkdir(parents=True, exist_ok=True)
    try:
        _get_all(download, partial)
        _version_of(partial).unlink(missing_ok=True)
        if fault := _fault(download, partial):
            partial.unlink()
            raise _Failure(f"the downloaded file {fault}")
    except _Failure as failure:
        remedy = f"put {download.file_name} in a folder that DOCFUSE_MIRROR or `--config mirror=DIR` names"
        remedy += "".join(f" ({path} {fault})" for path, fault in faults.items())
        remedy += f", or give your copy as `data.{entry}.path`" if entry else ""
        name = entry or download.file_name
        raise UserError(f"cannot download {name} from {download.url}: {failure}; {remedy}") from None
    partial.replace(output)
    return download.url


def _fault(download: Download, path: Path) -> str | None:
    """Say why this cannot be the right file, or return None.

    Some sources have no known checksum, so the file's first bytes are checked too.
    """
    with path.open("rb") as stream:
        start = stream.read(512)
    size, suffix = path.stat().st_size, Path(download.file_name).suffix.lower()
    if _WEB_PAGE.match(start):
        return "is a web page"
    if not start or not start.startswith(_MAGIC.get(suffix, b"")):
        return f"is no {suffix} file" if start else "is empty"
    if download.size not in (None, size):
        return f"has {size} bytes, not {download.size}"
    for algorithm, expected in (("sha256", download.sha256), ("md5", download.md5)):
        if expected and (found := checksum(algorithm, path)) != expected:
            return f"has {algorithm} {found}, not {expected}"
    return None


def _get_all(download: Download, partial: Path) -> None:
    """Repeat the request until the file is complete, or until several attempts in a row bring no new bytes."""
    furthest = failures = 0
    while problem := _get_rest(download, partial):
        reached = _size(partial)
        failures = 0 if reached > furthest else failures + 1
        furthest = max(furthest, reached)
        if failures == _ATTEMPTS:
            raise _Failure(problem)
        time.sleep(_PAUSE_SECONDS * 2**failures)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _version_of(partial: Path) -> Path:
    """The file that holds the server's ETag or date for a partial download, so two versions are never joined."""
    return partial.with_name(f"{partial.name}.version")


def _get_rest(download: Download, partial: Path) -> str | None:
    """Request the bytes that are still missing. Returns None if the file is now complete, or else what went wrong."""
    headers, version, have = {"Accept-Encoding": "identity"}, _version_of(partial), _size(partial)
    if have and version.exists():
        headers |= {"Range": f"bytes={have}-"} | ({"If-Range": tag} if (tag := version.read_text()) else {})
    try:
        with requests.get(
            download.url, headers=headers, auth=_login(download), stream=True, timeout=_TIMEOUT_SECONDS
        ) as response:
            status = response.status_code
            resumes = status == 206 and response.headers.get("Content-Range", "").startswith(f"bytes {have}-")
            if status in (206, 416) and not resumes:
                partial.unlink(missing_ok=True)
                return "the server cannot resume"
            if status in _BUSY:
                return f"HTTP {status}"
            if status not in (200, 206):
                raise _Failure(f"HTTP {status}" + (_login_advice(download) if status in (401, 403) else ""))
            version.write_text(response.headers.get("ETag") or response.headers.get("Last-Modified") or "")
            # Some servers send a .gz file with `Content-Encoding: gzip`. It must still be saved compressed.
            encoded = Path(download.file_name).suffix.lower() not in _MAGIC
            with partial.open("ab" if resumes else "wb") as stream:
                for block in response.raw.stream(1 << 16, decode_content=encoded):
                    stream.write(block)
    except (requests.RequestException, HTTPError) as error:
        return f"the connection failed or was cut off ({type(error).__name__})"
    return None


def _login(download: Download) -> tuple[str, str] | None:
    """The login from the environment, which is never part of a job or message.

    If this returns None, requests looks in the user's netrc.
    """
    values = [os.environ.get(name, "") for name in download.login_variables]
    return (values[0], values[1]) if values and all(values) else None


def _login_advice(download: Download) -> str:
    variables = f"set {' and '.join(download.login_variables)}, or " if download.login else ""
    return f", so it wants a valid login: {variables}add its host to ~/.netrc"
