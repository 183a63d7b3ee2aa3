"""The `docfuse` command."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from docfuse.errors import UserError

COMMANDS = {name: name for name in ("translate", "serve", "tune", "score", "contrast", "read", "init", "plan")} | {
    "import": "import_model"
}
"""Each subcommand's module in this package. A workflow step imports none of them, as its environment may be bare."""


def _parser() -> argparse.ArgumentParser:
    from docfuse.cli.parser import Parser

    parser = Parser(prog="docfuse", description="Context-aware machine translation.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, file in COMMANDS.items():
        module = import_module(f"docfuse.cli.{file}")
        summary = str(module.__doc__).replace("%", "%%")  # argparse reads a help text as a format string
        command = commands.add_parser(name, help=summary, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    summary = "Run the workflow here, with Snakemake's arguments; by default the demo. --calm shows only progress."
    commands.add_parser("run", help=summary)
    return parser


def _dispatch(arguments: list[str]) -> int:
    if arguments != ["step"]:
        logging.basicConfig(format="docfuse: warning: %(message)s")
    if arguments[:1] == ["run"]:  # the rest is Snakemake's to parse
        from docfuse.cli.parser import warn_of_repeats
        from docfuse.workflow.launch import run_workflow

        warn_of_repeats(arguments[1:])
        run_workflow(arguments[1:])
    if arguments == ["step"]:  # what rules call, with a job as JSON on standard input
        from docfuse.workflow.steps import run_job

        run_job(sys.stdin.buffer.read().decode())
    else:
        options = _parser().parse_args(arguments)
        options.run(options)
    sys.stdout.flush()
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        return _dispatch(arguments)
    except BrokenPipeError:  # as in `docfuse read ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except UserError as error:
        message = str(error)
    # A rule's standard error goes to its log, so its message is also shown where the user is looking.
    for stream in (sys.stderr, sys.stdout) if arguments == ["step"] else (sys.stderr,):
        print(f"docfuse: error: {message}", file=stream)
    return 1
