"""Finds the origins of results whose stamps note none, as those of the first release, so that they stay finished.

That release went by modification times, and noted checksums only for corpora and test sets. What can be concluded from
both is written down beside the stamp when it is first seen. From then on the result is judged like any other.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from docfuse.files import checksum, write_json
from docfuse.workflow.plan.contents import Selection, content_of
from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.job import Job
from docfuse.workflow.plan.stamps import UNKNOWN, Origins, adopted_origins, merged, noted_origins, read_stamp


class Adoption:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._seen_by, self._content, self._times = cache(self._find_seen), cache(content_of), cache(_latest_times)

    def origins(self, job: Job) -> Origins:
        """The origins of a finished job whose stamp notes none."""
        if not (readings := self._graph.readings[job.output]):
            return {}
        if (origins := noted_origins(job.stamp)) is None:
            finished = Path(job.stamp).stat().st_mtime
            jobs = self._graph.jobs
            origins = merged({files.name: self._at(finished, jobs[reader], files)} for reader, files in readings)
            with suppress(OSError):  # someone may only be looking at another person's experiment
                write_json(adopted_origins(job.stamp), origins)
        return origins

    def _at(self, time: float, reader: Job, files: Selection) -> str:
        """The checksum of the files as they went, through `reader`, into a job that finished at `time`."""
        stamp, seen = read_stamp(Path(reader.stamp)), self._seen_by(reader.stamp, files)
        if seen is not None and Path(reader.stamp).stat().st_mtime <= time:
            return seen
        # A later version may have run the reader again for the very reason that the files changed under their old date.
        modified, changed = self._times(files)
        if (changed if stamp and stamp.origins is not None else modified) > time:
            return UNKNOWN
        return self._content(files) if seen is None else seen

    def _find_seen(self, stamp_path: str, files: Selection) -> str | None:
        """The checksum that the files had when the job with this stamp read them, or None if the stamp cannot tell."""
        if (stamp := read_stamp(Path(stamp_path))) is None:
            return None
        if stamp.origins is not None:
            return stamp.origins.get(files.name)
        noted, folder = stamp.checksums.get(files.path), Path(files.path)
        if noted is None or not folder.is_dir():
            return noted
        # That release's checksum of a folder is that of all its files, read one after another.
        everything, read = list(filter(Path.is_file, sorted(folder.rglob("*")))), set(files.files().values())
        if not read <= set(everything):  # it overlooked the files in linked subfolders
            return UNKNOWN
        with suppress(OSError):
            if checksum("sha256", *everything) == noted:
                return self._content(files)
        return UNKNOWN if set(everything) == read else None


def _latest_times(files: Selection) -> tuple[float, float]:
    """The latest modification time and the latest `ctime` among the files."""
    found = [file.stat() for file in files.files().values()]
    return max((each.st_mtime for each in found), default=0), max((each.st_ctime for each in found), default=0)
