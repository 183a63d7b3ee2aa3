"""Write a short config for your files, after reading them as the workflow will."""

import argparse
import sys
from pathlib import Path

from docfuse.cli import options
from docfuse.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "parallel", type=Path, nargs="*", metavar="FILE", help="parallel data: one file, or source and target"
    )
    parser.add_argument("--languages", nargs=2, required=True, metavar="CODE", help="of source and target")
    parser.add_argument(
        "--mono", type=Path, nargs="+", action="extend", default=[], metavar="FILE", help="target-language documents"
    )
    for name in ("valid", "test"):
        parser.add_argument(
            f"--{name}", type=Path, nargs="+", metavar="FILE", help="default: cut from the parallel data"
        )
    parser.add_argument("--tm", default="", metavar="MODEL", help="an existing TM: a folder, or a Hugging Face name")
    parser.add_argument("--lm", default="", metavar="MODEL", help="an existing document LM, in the same way")
    parser.add_argument("--name", default="mine", help="of the experiment (default: mine)")
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")
    options.add_docids(parser)
    options.add_reading(parser)


def run(given: argparse.Namespace) -> None:
    from docfuse.config.starter import starter_config
    from docfuse.files import write_text

    if given.output and given.output.exists():
        raise UserError(f"{given.output} exists; name a new file with --output")
    if given.docids and not given.parallel:
        raise UserError("--docids is for the parallel data, and none is given; mark other documents with blank lines")
    parallel = options.source(given, given.parallel, docids=given.docids) if given.parallel else None
    mono = [options.source(given, [path], is_mono=True) for path in given.mono]
    testsets = {name: options.source(given, paths) for name in ("valid", "test") if (paths := getattr(given, name))}
    text = starter_config(given.name, tuple(given.languages), parallel, mono, testsets, given.tm, given.lm)
    if given.output:
        write_text(given.output, text)
    else:
        sys.stdout.write(text)
