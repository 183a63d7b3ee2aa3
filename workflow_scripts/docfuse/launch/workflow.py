"""The packaged workflow, and what a Snakefile must set up before its rules run."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from docfuse.errors import UserError
from docfuse.experiment.plan import Plan
from docfuse.experiment.validation import load_config
from docfuse.files import fingerprint
from docfuse.launch.conda import expose_conda

PACKAGE = Path(__file__).resolve().parents[1]


def workflow_folder() -> Path:
    """Where the Snakefile lies: inside an installed wheel, or at the top of a checkout."""
    return PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]


def refuse(message: str) -> NoReturn:
    """End Snakemake while it reads the workflow. It would wrap any exception, SystemExit too, in a traceback."""
    print(f"docfuse: error: {message}", file=sys.stderr, flush=True)
    os._exit(1)


def start(settings: Mapping[str, Any]) -> Plan:
    """Check the config and plan its jobs. A mistake ends Snakemake with one message."""
    try:
        config = load_config(settings)
        if mirror := config.mirror or os.environ.get("DOCFUSE_MIRROR"):
            if not Path(mirror).is_dir():
                raise UserError(f"the mirror {mirror} is no folder; correct DOCFUSE_MIRROR or `mirror`")
            os.environ["DOCFUSE_MIRROR"] = str(mirror)
    except UserError as error:
        refuse(str(error))
    expose_conda()
    return Plan(config)


def shell_prefix() -> str:
    """Makes `python -m docfuse` in any environment run this very package.

    It is linked from a folder of its own, because its real folder may hold another Python's packages.
    """
    folder = Path(".snakemake", "docfuse", fingerprint(str(PACKAGE))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "docfuse").is_symlink():
        (folder / "docfuse").symlink_to(PACKAGE)
    path = shlex.quote(str(folder)).replace("{", "{{").replace("}", "}}")
    # By default glibc returns each large tensor's pages to the kernel, and faults them in again a step later.
    memory = "MALLOC_TOP_PAD_=268435456 MALLOC_MMAP_THRESHOLD_=33554432"
    return f"set -euo pipefail; export PYTHONPATH={path} PYTHONNOUSERSITE=1 {memory}; "


def run_workflow(arguments: Sequence[str]) -> NoReturn:
    """Run Snakemake in the working directory: with conda, on all cores and on the demo unless told otherwise."""
    if sys.version_info < (3, 11):
        raise UserError("the workflow needs Python 3.11 or later")

    def given(*flags: str) -> bool:
        return any(argument.startswith(flags) for argument in arguments)

    needs_conda = not given("-h", "--help") and not expose_conda()
    if needs_conda and subprocess.call([sys.executable, "-m", "docfuse.launch.conda"]):
        sys.exit(1)  # it has said why
    folder = workflow_folder()
    # The defaults come last, since --sdm and --configfile would swallow a target after them.
    defaults = ["--snakefile", str(folder / "Snakefile"), "--sdm", "conda"]
    if not given("--configfile"):
        defaults += ["--configfile", str(folder / "configs" / "demo.yaml")]
    if not given("-c", "--cores", "-j", "--jobs", "--profile"):
        defaults += ["--cores", "all"]
    split = arguments.index("--") if "--" in arguments else len(arguments)
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments[:split], *defaults, *arguments[split:]])
