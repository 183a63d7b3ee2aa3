"""A conda for machines that have none. `python -m docfuse.workflow.conda` installs it."""

import asyncio
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from docfuse.errors import UserError

# 26.7 takes `nodefaults` for a channel and fails.
PACKAGES = ["conda=26.1.1", "python=3.12"]
PREFIX = Path(sys.prefix) / "conda"
PROGRAM = PREFIX / "condabin" / "conda"


def install_conda() -> None:
    """Put conda from conda-forge inside this Python environment, unless it is there."""
    finished = PREFIX / ".installed"
    if finished.exists():
        return
    from rattler import VirtualPackage, install, solve

    async def solve_and_install() -> None:
        records = await solve(["conda-forge"], PACKAGES, virtual_packages=VirtualPackage.detect())
        await install(records, PREFIX, cache_dir=PREFIX.with_name("conda-cache"), show_progress=False)

    print(f"Installing conda into {PREFIX}", file=sys.stderr)
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's exceptions share no base class
        raise UserError(f"cannot install conda into {PREFIX} ({error}); put a conda on PATH") from error
    (PREFIX / ".condarc").write_text("channels: [conda-forge]\nchannel_priority: strict\n")
    finished.touch()


def expose_conda() -> bool:
    """Put our conda first on PATH if it is installed; tell whether any conda can be found."""
    if PROGRAM.exists():
        os.environ["PATH"] = f"{PROGRAM.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    return shutil.which("conda") is not None


@cache
def activation(programs: str, environment: str) -> str:
    """The shell commands that `conda activate` runs for an environment. `programs` is the folder that holds conda."""
    return subprocess.check_output([Path(programs, "conda"), "shell.posix", "activate", environment], text=True)


if __name__ == "__main__":
    try:
        install_conda()
    except UserError as error:
        sys.exit(f"docfuse: {error}")
    # rattler's worker threads can outlive the interpreter's shutdown and abort it.
    os._exit(0)
