"""The packaged workflow, as `docfuse run` starts it and as `docfuse plan` reads its config."""

import argparse
import os
import subprocess
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from docfuse import SNAKEFILE
from docfuse.config.schema import Config
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.workflow.conda import expose_conda
from docfuse.workflow.progress import run_calmly
from docfuse.workflow.site import check_keys_are_unique, with_site

PACKAGE = Path(__file__).resolve().parents[1]


def _require_snakemake() -> None:
    if sys.version_info < (3, 11):
        raise UserError("the workflow needs Python 3.11 or later")


def _require_readable(path: Path) -> None:
    """Snakemake reads a config before the Snakefile, and would end in a traceback."""
    if not path.is_file():
        raise UserError(f"there is no config file {path}; if that is a target, name it before --configfile")
    try:
        path.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it in that encoding") from None


def read_config(files: Sequence[Path], overrides: Sequence[str]) -> Config:
    """The config that Snakemake would run with these values of `--configfile` and `--config`."""
    _require_snakemake()
    from docfuse.workflow.snakemake import merged_settings

    for path in files:
        _require_readable(path)
        check_keys_are_unique(path)
    return load_config(with_site(merged_settings(files, overrides)))


def _config_files(arguments: Sequence[str]) -> list[Path]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", type=Path, default=[])
    return parser.parse_known_args(arguments)[0].configfile


def run_workflow(arguments: Sequence[str]) -> NoReturn:
    """Run Snakemake in the working directory: with conda, on all cores and on the demo unless told otherwise."""
    _require_snakemake()
    is_calm, arguments = "--calm" in arguments, [argument for argument in arguments if argument != "--calm"]

    def given(*flags: str) -> bool:
        return any(argument.startswith(flags) for argument in arguments)

    for path in _config_files(arguments):
        _require_readable(path)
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
    command = [sys.executable, "-m", "snakemake", *arguments[:split], *defaults, *arguments[split:]]
    if is_calm:
        sys.exit(run_calmly(command))
    os.execv(sys.executable, command)
