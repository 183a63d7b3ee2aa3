"""Fetching a source's file, from a mirror folder if it has the file, and verifying it."""

import shutil
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

from docfuse.corpus.sources import Download
from docfuse.errors import UserError
from docfuse.files import atomic, sha256

_RETRY = Retry(total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
_TIMEOUT_SECONDS = 60


def fetch(download: Download, output: Path, mirror: Path | None) -> str:
    """Write the verified file to `output`, and tell where it came from."""
    namesakes = sorted(path for path in mirror.rglob("*") if path.name == download.name) if mirror else []
    with atomic(output) as draft:
        for path in namesakes:
            if path.is_file() and sha256(path) == download.sha256:
                shutil.copyfile(path, draft)
                return str(path)
        remedy = (
            f"put {download.name} with sha256 {download.sha256} in a folder, and name that folder with "
            "DOCFUSE_MIRROR or `--config mirror=DIR`"
        )
        if namesakes:
            remedy += f" ({namesakes[0]} has another checksum)"
        try:
            _get(download.url, draft)
        except requests.RequestException as error:
            raise UserError(f"cannot download {download.url} ({error}); {remedy}") from error
        if (found := sha256(draft)) != download.sha256:
            raise UserError(f"{download.url} gave a file with sha256 {found}; {remedy}")
    return download.url


def _get(url: str, path: Path) -> None:
    with requests.Session() as session:
        session.mount(url, HTTPAdapter(max_retries=_RETRY))
        with session.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response, path.open("wb") as stream:
            response.raise_for_status()
            for block in response.iter_content(1 << 20):
                stream.write(block)
