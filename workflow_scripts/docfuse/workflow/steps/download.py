"""Fetch one file."""

import os
import sys
from pathlib import Path

from docfuse.sources.download import fetch
from docfuse.workflow.plan.jobs import DownloadJob


def run(job: DownloadJob) -> None:
    # The mirror is no part of the job: where a verified file comes from changes no result.
    mirror = os.environ.get("DOCFUSE_MIRROR")
    origin = fetch(job.download, job.output, Path(mirror) if mirror else None, job.entry)
    print(f"{job.download.file_name} from {origin}", file=sys.stderr)
