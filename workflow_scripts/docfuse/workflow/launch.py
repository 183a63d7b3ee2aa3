"""The packaged workflow: `docfuse run`."""

import os
import subprocess
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from docfuse import SNAKEFILE
from docfuse.errors import UserError
from docfuse.workflow.conda import expose_conda

PACKAGE = Path(__file__).resolve().parents[1]


def run_workflow(arguments: Sequence[str]) -> NoReturn:
    """Run Snakemake in the working directory: with conda, on all cores and on the demo unless told otherwise."""
    if sys.version_info < (3, 11):
        raise UserError("the workflow needs Python 3.11 or later")

    def given(*flags: str) -> bool:
        return any(argument.startswith(flags) for argument in arguments)

    for path in map(Path, arguments):
        if path.suffix.lower() in (".yaml", ".yml") and path.is_file():
            try:  # Snakemake reads a config before the Snakefile, and would end in a traceback
                path.read_text(encoding="utf-8")
            except UnicodeDecodeError:
                raise UserError(f"{path} is not UTF-8 text; save it in that encoding") from None
    needs_conda = not given("-h", "--help") and not expose_conda()
    if needs_conda and subprocess.call([sys.executable, "-m", "docfuse.workflow.conda"]):
        sys.exit(1)  # it has said why
    folder = SNAKEFILE.parent
    # The defaults come last, since --sdm and --configfile would swallow a target after them.
    defaults = ["--snakefile", str(SNAKEFILE), "--sdm", "conda"]
    if not given("--configfile"):
        defaults += ["--configfile", str(folder / "configs" / "demo.yaml")]
    if not given("-c", "--cores", "-j", "--jobs", "--profile"):
        defaults += ["--cores", "all"]
    if not Path("slurm", "config.yaml").exists():
        pairs = pairwise(["", *arguments])
        arguments = [str(folder / "slurm") if pair == ("--profile", "slurm") else pair[1] for pair in pairs]
    split = arguments.index("--") if "--" in arguments else len(arguments)
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *arguments[:split], *defaults, *arguments[split:]])
