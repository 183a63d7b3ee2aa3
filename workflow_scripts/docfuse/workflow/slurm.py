"""Asking SLURM about jobs, and the environment that its commands need."""

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from docfuse.files import atomic, fingerprint

COMPLETED, VANISHED = "COMPLETED", "VANISHED"
_ENDED = {COMPLETED, "BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "OUT_OF_MEMORY", "TIMEOUT"}
_IN_DOUBT = {VANISHED, "NODE_FAIL", "PREEMPTED", "REVOKED"}
# These say how to reach the cluster. The other `SLURM_` variables describe one job's allocation.
_SITE_VARIABLES = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT")
_ANSWER_SECONDS = 60


def forget_allocation() -> None:
    """For a Snakemake that is itself a job: remove the variables of its allocation, which its own jobs would inherit.

    Otherwise the SLURM plug-in removes them, and the site's variables too.
    """
    if "SLURM_JOB_ID" in os.environ:
        for name in [name for name in os.environ if name.startswith("SLURM_") and name not in _SITE_VARIABLES]:
            del os.environ[name]


def restore_site_for_srun(state: Path) -> None:
    """Inside a job, the plug-in starts `srun` without the site's variables. Put an `srun` on PATH that has them."""
    saved = {name: os.environ[name] for name in _SITE_VARIABLES if name in os.environ}
    if not saved or not (srun := shutil.which("srun")):
        return
    # The values travel under other names, so that no token is written to a file.
    os.environ.update({f"DOCFUSE_{name}": value for name, value in saved.items()})
    exports = " ".join(f'{name}="$DOCFUSE_{name}"' for name in saved)
    text = f'#!/bin/sh\n{exports} exec {shlex.quote(srun)} "$@"\n'
    script = (state / fingerprint(text) / "srun").absolute()
    if not script.exists():
        with atomic(script) as draft:
            draft.write_text(text)
            draft.chmod(0o755)
    os.environ["PATH"] = f"{script.parent}{os.pathsep}{os.environ['PATH']}"


def gpu_flags(resources: Mapping[str, Any]) -> str:
    """sbatch's flags for a job's GPUs, as the plug-in writes them, but for any name of a GPU model."""
    gres, model, count = map(resources.get, ("gres", "gpu_model", "gpu"))
    flags = {"gres": gres, "gpus": f"{model}:{count or 1}" if model else count}
    return "".join(f" --{flag}={shlex.quote(str(value))}" for flag, value in flags.items() if value)


class Queue:
    """One cluster's queue, in which every job comes to an end."""

    def __init__(self, patience: float, cluster: str | None = None) -> None:
        """A job that has left the queue, or that SLURM may yet requeue, has ended after `patience` seconds."""
        self._patience, self._cluster = patience, [f"--clusters={cluster}"] if cluster else []
        self._doubted: dict[str, float] = {}

    def ended(self, jobs: list[str]) -> dict[str, str]:
        """The last state of each of these jobs that has ended. While SLURM does not answer, none has."""
        arguments = ["--noheader", "--all", "--array", "--states=all", f"--user={os.getuid()}", "--format=%i|%T"]
        if (answer := self._ask("squeue", *arguments)) is None:
            return {}
        listed, now = dict(line.split("|") for line in answer.split() if line.count("|") == 1), time.monotonic()
        states = {job: listed.get(job, VANISHED) for job in jobs}
        self._doubted = {job: self._doubted.get(job, now) for job in jobs if states[job] in _IN_DOUBT}
        lost = [job for job, since in self._doubted.items() if now - since >= self._patience]
        if lost:
            self._ask("scancel", *lost)  # so that none can come back beside its retry
        return {job: state for job, state in states.items() if state in _ENDED or job in lost}

    def _ask(self, program: str, *arguments: str) -> str | None:
        # A filter in the user's shell profile, such as SQUEUE_PARTITION, would make jobs seem to have vanished.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
        command = [program, *self._cluster, *arguments]
        try:
            return subprocess.run(
                command, env=environment, capture_output=True, text=True, check=True, timeout=_ANSWER_SECONDS
            ).stdout
        except (OSError, subprocess.SubprocessError):
            return None
