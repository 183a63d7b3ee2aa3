"""Why a job failed, and whether another attempt can help."""

import errno
import os
import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from docfuse.workflow.plan.job import Job
from docfuse.workflow.steps.train import TrainJob
from docfuse.workflow.steps.tune import GridShardJob, TuneJob

_TAIL_BYTES = 20_000
# A job whose step ran out of something may count as merely FAILED, or have left the queue. Its logs still tell.
_OUT_OF_TIME = re.compile("DUE TO TIME LIMIT")
_OUT_OF_MEMORY = re.compile(
    r"oom[-_]kill|Out Of Memory|[Ee]xceeded (job )?memory limit|(?<!OutOf)MemoryError|bad_alloc|allocate memory"
)
_PASSING_TROUBLE = tuple(map(os.strerror, (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EAGAIN)))


class Cause(Enum):
    TIME = "reached its time limit"
    MEMORY = "ran out of memory"
    INTERRUPTION = "was cancelled, preempted or lost"
    MISTAKE = "stopped with a message"
    CRASH = "crashed"


def tail_of(log: Path, since: float = 0) -> str:
    """The end of a log, or nothing if the log is missing or was last written before the time `since`."""
    if not log.is_file() or (status := log.stat()).st_mtime < since:
        return ""
    with log.open("rb") as stream:
        stream.seek(max(0, status.st_size - _TAIL_BYTES))
        return stream.read().decode(errors="replace")


def cause_of(state: str, slurm_log: str, log: str) -> Cause:
    """`state` is SLURM's last word on the job, `slurm_log` what SLURM captured, and `log` what the step wrote."""
    last = log.rstrip().rpartition("\n")[2]
    if state == "TIMEOUT" or _OUT_OF_TIME.search(slurm_log):
        return Cause.TIME
    if state == "OUT_OF_MEMORY" or _OUT_OF_MEMORY.search(f"{slurm_log}\n{last}"):
        return Cause.MEMORY
    if last.startswith("docfuse: error:") and not last.endswith(_PASSING_TROUBLE):
        return Cause.MISTAKE
    return Cause.CRASH if state == "FAILED" else Cause.INTERRUPTION


def last_saved(job: Job | None) -> float:
    """When the job last saved work that its next attempt would go on from, or 0 if it never has."""
    if isinstance(job, TrainJob):
        files = Path(job.checkpoints).glob("*/checkpoint*.pt")
    elif isinstance(job, TuneJob | GridShardJob) and job.journals:
        files = Path(job.journals).glob("*/*.npz")
    else:
        return 0
    return max((file.stat().st_mtime for file in files), default=0)


@dataclass
class Failures:
    """One job's failures in this run of the workflow."""

    causes: list[Cause] = field(default_factory=list)
    saved: float = 0
    """When the job had last saved its work, as of its latest failure."""

    def add(self, cause: Cause, can_have_more: bool, saved: float) -> str | None:
        """Note a failure, and return the reason why no retry can help, if there is one.

        `can_have_more` tells whether the site allows more of what ran out, and `saved` when the job last saved work.
        """
        has_advanced, self.saved = saved > self.saved, max(saved, self.saved)
        is_repeated = self.causes[-1:] == [cause]
        self.causes.append(cause)
        if cause is Cause.MISTAKE:
            return "it would stop in the same way again"
        if cause is Cause.MEMORY and not can_have_more:
            return "it had all the memory that `cluster.max_memory_mb` allows"
        if cause is Cause.TIME and not (can_have_more or has_advanced):
            return (
                "it had all the time that `resources.minutes` allows, and saved no work; raise that, cut the work "
                "into more `shards`, or lower a training's `checkpoint_every`"
            )
        return "it has done so twice in a row" if cause is Cause.CRASH and is_repeated and not has_advanced else None
