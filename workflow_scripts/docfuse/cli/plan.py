"""Say what a target of the workflow will cost: downloads, logins, models to train, GPU hours and disk."""

import argparse
from pathlib import Path
from typing import Any

from docfuse import SNAKEFILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help="a table, a figure or a file, before any option (default: report)"
    )
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    parser.add_argument(
        "--configfile",
        "--configfiles",
        type=Path,
        metavar="FILE",
        help="later files override earlier ones (default: the paper's config)",
        **several,
    )
    parser.add_argument("--config", "-C", metavar="KEY=VALUE", help="overrides, as Snakemake takes them", **several)


def run(given: argparse.Namespace) -> None:
    from docfuse.workflow.overview.outlook import Outlook

    paper = SNAKEFILE.with_name("config.yaml")
    files = given.configfile or [Path(paper.name) if paper.parent == Path.cwd() else paper]
    print(Outlook(given.targets or ["report"], files, given.config).text())
