"""A finished job's stamp: the settings and the data that it ran with, the files of its folder, and its provenance."""

import platform
import resource
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from docfuse.files import checksum, read_json, write_text
from docfuse.records import Record
from docfuse.workflow.plan.contents import content_of
from docfuse.workflow.plan.job import Job

_MODULES = {"torch", "fairseq", "transformers", "sentencepiece", "sacrebleu", "numpy", "eflomal", "snowballstemmer"}
_PACKAGES = {name: name for name in _MODULES} | {"comet": "unbabel-comet", "stop_words": "stop-words"}

Origins = dict[str, str]
"""The checksum of each of the user's files and folders that a result comes from, however indirectly."""
UNKNOWN = "unknown"
"""Stands in for a checksum, and equals that of no file."""


class Stamp(Record):
    lineage: str
    files: list[str]
    seconds: float | None = None
    """The time of the attempt that finished the job."""
    peak_mb: float | None = None
    packages: dict[str, str] = {}
    checksums: dict[str, str] = {}
    """The SHA-256 of the outside data that it read."""
    origins: Origins | None = None
    """None in the first release's stamps, as is `environment`."""
    environment: str | None = None
    """The conda environment that it ran in, or an empty string if it ran without one."""


def write_stamp(job: Job, seconds: float | None = None, at_start: Origins | None = None) -> None:
    """`at_start` are the origins from before the job ran, by which a file that changed meanwhile is noticed."""
    if job.stamp:
        files = sorted(str(path.relative_to(job.output)) for path in job.output.rglob("*") if path.is_file())
        peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        described = Path(f"{sys.prefix}.yaml")  # Snakemake keeps a copy of an environment's file beside it
        stamp = Stamp(
            lineage=job.lineage,
            files=files,
            seconds=seconds,
            peak_mb=peak / 1024,
            packages=_packages(),
            checksums={data.name: content_of(data) for data in job.selections(job.outside_data())},
            origins=merged([at_start or {}, origins_of(job)]),
            environment=environment_of(described) if described.exists() else "",
        )
        write_text(Path(job.stamp), stamp.model_dump_json())


def _packages() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for module in _PACKAGES.keys() & sys.modules.keys():
        with suppress(PackageNotFoundError):
            found[_PACKAGES[module]] = version(_PACKAGES[module])
    return found


def environment_of(file: Path) -> str:
    """Identifies the conda environment that a file describes."""
    return checksum("sha256", file)[:16]


def read_stamp(path: Path) -> Stamp | None:
    try:
        return Stamp.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None


def whole_stamp(job: Job) -> Stamp | None:
    """The job's stamp, if it finished with today's settings and its folder has lost no file since."""
    stamp = read_stamp(Path(job.stamp))
    is_whole = stamp and stamp.lineage == job.lineage and all((job.output / name).exists() for name in stamp.files)
    return stamp if is_whole else None


def origins_of(job: Job) -> Origins:
    """The origins of what the job would make now: the user's files that it reads, and the origins of its inputs."""
    own = ({files.name: content_of(files)} for files in job.users_files)
    return merged([*own, *filter(None, map(noted_origins, job.inherits))])


def merged(parts: Iterable[Origins]) -> Origins:
    """All the origins in one. A result that comes from two versions of a file stands for neither."""
    found: Origins = {}
    for name, content in (item for part in parts for item in part.items()):
        found[name] = content if found.get(name, content) == content else UNKNOWN
    return found


def adopted_origins(stamp: str) -> Path:
    """The file that holds the origins for a stamp that was written without them."""
    return Path(f"{stamp}.origins")


def noted_origins(path: str) -> Origins | None:
    if (stamp := read_stamp(Path(path))) and stamp.origins is not None:
        return stamp.origins
    return read_json(adopted) if (adopted := adopted_origins(path)).exists() else None
