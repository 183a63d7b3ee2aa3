"""Where a report comes from: the command, the code and the time that wrote it."""

import os
import shlex
import subprocess
import sys
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path

import docfuse

_COMMAND, _SNAKEMAKE = "DOCFUSE_COMMAND", "DOCFUSE_SNAKEMAKE_VERSION"


def note_command() -> None:
    """Leave Snakemake's command line and version where its local jobs find them.

    As one of the job's parameters, a command that differs only in `--cores` could make Snakemake rerun the report.
    """
    os.environ.update({_COMMAND: shlex.join(["snakemake", *sys.argv[1:]]), _SNAKEMAKE: version("snakemake")})


def origin() -> dict[str, str]:
    return {
        "Date": datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M UTC"),
        "Command": os.environ.get(_COMMAND, "not written by Snakemake"),
        "docfuse": docfuse.__version__,
        "Commit": commit_of(Path(docfuse.__file__).resolve()),
        "Snakemake": os.environ.get(_SNAKEMAKE, "not used"),
    }


def commit_of(file: Path) -> str:
    """The commit of the checkout that tracks the file. An installed copy may lie untracked in someone else's."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.run(command, cwd=file.parent, capture_output=True, text=True, check=True).stdout.strip()

    try:
        git("ls-files", "--error-unmatch", file.name)
        return git("rev-parse", "HEAD") + ", with uncommitted changes" * bool(git("status", "--porcelain", "-uno"))
    except (OSError, subprocess.CalledProcessError):
        return "unknown: docfuse does not run from a Git checkout"
