"""A finished job's stamp: the settings that it ran with, and the files of its folder."""

from pathlib import Path

from docfuse.experiment.jobs import Job
from docfuse.files import write_text
from docfuse.records import Record


class Stamp(Record):
    lineage: str
    files: list[str]


def write_stamp(job: Job) -> None:
    if job.stamp:
        files = sorted(str(path.relative_to(job.output)) for path in job.output.rglob("*") if path.is_file())
        write_text(Path(job.stamp), Stamp(lineage=job.lineage, files=files).model_dump_json())


def remove_stamp(job: Job) -> None:
    if job.stamp:
        Path(job.stamp).unlink(missing_ok=True)


def stamp_time(job: Job) -> float | None:
    """When the job finished, if that was with today's settings and its folder has lost no file since."""
    path = Path(job.stamp)
    try:
        stamp = Stamp.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None
    is_whole = all((job.output / name).exists() for name in stamp.files)
    return path.stat().st_mtime if stamp.lineage == job.lineage and is_whole else None
