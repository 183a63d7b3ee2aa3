"""A finished job's stamp: the settings that it ran with, the files of its folder, and its provenance."""

import platform
import resource
import sys
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from docfuse.files import checksum, write_text
from docfuse.records import Record
from docfuse.workflow.plan.job import Job

_MODULES = {"torch", "fairseq", "transformers", "sentencepiece", "sacrebleu", "numpy", "eflomal", "snowballstemmer"}
_PACKAGES = {name: name for name in _MODULES} | {"comet": "unbabel-comet", "stop_words": "stop-words"}


class Stamp(Record):
    lineage: str
    files: list[str]
    seconds: float | None = None
    """The time of the attempt that finished the job."""
    peak_mb: float | None = None
    packages: dict[str, str] = {}
    checksums: dict[str, str] = {}
    """The SHA-256 of the outside data that it read."""


def write_stamp(job: Job, seconds: float | None = None) -> None:
    if job.stamp:
        files = sorted(str(path.relative_to(job.output)) for path in job.output.rglob("*") if path.is_file())
        peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        stamp = Stamp(lineage=job.lineage, files=files, seconds=seconds, peak_mb=peak / 1024)
        stamp = stamp.model_copy(update={"packages": _packages(), "checksums": _checksums(job)})
        write_text(Path(job.stamp), stamp.model_dump_json())


def _packages() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for module in _PACKAGES.keys() & sys.modules.keys():
        with suppress(PackageNotFoundError):
            found[_PACKAGES[module]] = version(_PACKAGES[module])
    return found


def _checksums(job: Job) -> dict[str, str]:
    """A folder's checksum is that of its files, read one after another in the order of their names."""
    paths = set(job.outside_data())
    return {str(path): checksum("sha256", *filter(Path.is_file, [path, *sorted(path.rglob("*"))])) for path in paths}


def read_stamp(path: Path) -> Stamp | None:
    try:
        return Stamp.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None


def stamp_time(job: Job) -> float | None:
    """When the job finished, if that was with today's settings and its folder has lost no file since."""
    stamp = read_stamp(path := Path(job.stamp))
    is_whole = stamp and stamp.lineage == job.lineage and all((job.output / name).exists() for name in stamp.files)
    return path.stat().st_mtime if is_whole else None
