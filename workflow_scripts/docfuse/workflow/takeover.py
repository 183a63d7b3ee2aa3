"""Starting after a Snakemake that was killed: no stale lock to remove, and no job started twice."""

import getpass
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from docfuse.errors import UserError
from docfuse.files import try_lock

JOB_PREFIX = "docfuse_"  # the profile's `slurm-jobname-prefix`
_LONGEST_PAUSE = 60


def claim(root: Path, experiment: str) -> IO[str]:
    """Lock the experiment for as long as the returned file is open.

    Unlike Snakemake's own lock, this one is released when its process ends.
    """
    root.mkdir(parents=True, exist_ok=True)
    stream = (root / f"{experiment}.lock").open("a")
    if not try_lock(stream):
        raise UserError(f"another Snakemake is running the experiment '{experiment}' here; wait for it, or end it")
    return stream


def live_jobs(tasks: Sequence[str]) -> list[str]:
    """The ids of the SLURM jobs that were submitted from this folder for these tasks, and have not ended."""
    command = ["squeue", "--noheader", f"--user={getpass.getuser()}", "--format=%i|%j|%k|%Z"]
    answer = subprocess.run(command, capture_output=True, text=True)
    if answer.returncode:
        reason = answer.stderr.strip()
        raise UserError(f"squeue cannot tell whether jobs of an earlier run are left ({reason}); try again")
    rows = (line.split("|", 3) for line in answer.stdout.splitlines() if f"|{JOB_PREFIX}" in line)
    return [
        number
        for number, _, comment, folder in rows
        if Path(folder).resolve() == Path.cwd() and any(f"_{task}_" in comment for task in tasks)
    ]


def await_earlier_jobs(tasks: Sequence[str]) -> None:
    """Snakemake cannot adopt jobs, so it plans only once they have ended, and then finds their results."""
    if not shutil.which("squeue"):
        raise UserError("there is no squeue here; use `--profile slurm` on a machine that can submit SLURM jobs")
    pause, shown = 1.0, None
    while jobs := live_jobs(tasks):
        if jobs != shown:
            remedy = f"To go on at once: scancel {' '.join(jobs)}"
            print(f"docfuse: waiting for the jobs of an earlier run. {remedy}", file=sys.stderr, flush=True)
        time.sleep(pause)
        pause, shown = min(pause * 1.2, _LONGEST_PAUSE), jobs
