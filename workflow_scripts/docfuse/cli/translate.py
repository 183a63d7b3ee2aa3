"""Translate a file or a folder. Each file comes back in its own format, with only its text changed."""

import argparse
import select
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.cli import options
from docfuse.errors import UserError
from docfuse.formats.documents import DOCUMENT_FORMATS, PLAIN
from docfuse.formats.plumbing.text import STANDARD_INPUT
from docfuse.formats.segments import Input
from docfuse.translation.outputs import STANDARD_OUTPUT
from docfuse.translation.pile import Pile, find_pile

if TYPE_CHECKING:
    from docfuse.methods.base import Method


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_translating(parser)
    parser.add_argument(
        "--input", type=Path, default=STANDARD_INPUT, metavar="FILE|FOLDER", help="default: standard input"
    )
    parser.add_argument(
        "--output", type=Path, default=STANDARD_OUTPUT, metavar="FILE|FOLDER", help="default: standard output"
    )
    parser.add_argument("--format", choices=DOCUMENT_FORMATS, help="default: by the input's name and first lines")
    parser.add_argument("--strict", action="store_true", help="fail if a translation does not pass its checks")
    parser.add_argument("--nbest", type=options.positive, metavar="N", help="write JSON Lines with the N best")
    parser.add_argument("--subword-scores", action="store_true", help="write JSON Lines with each model's scores")
    parser.add_argument("--changes", type=Path, metavar="FILE", help="write what context changed, as .html or .jsonl")
    parser.add_argument("--progress", action=argparse.BooleanOptionalAction, help="default: on a terminal")
    options.add_docids(parser)
    options.add_encoding(parser)


def run(given: argparse.Namespace) -> None:
    languages = options.languages(given)
    # A file is read before any model is loaded, so that a mistake in it is reported at once. A pipe may be slow.
    pile = None if given.input == STANDARD_INPUT else _pile(given, languages)

    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    from docfuse.reporting.changes import changes_file
    from docfuse.translation.details import details
    from docfuse.translation.running import Run

    with ExitStack() as stack:
        note = stack.enter_context(changes_file(given.changes)) if given.changes else None
        system, shown = options.system(given), _shows_progress(given)
        _check_method(given, system.setup.method, options.beam_settings(given, system.search).beam)
        pile = pile or _pile(given, languages)
        bar = stack.enter_context(tqdm(unit=" sentences", disable=not shown))
        pipeline = options.pipeline(given, system, keeps_all=bool(given.nbest), progress=bar.update)
        if shown:
            stack.enter_context(logging_redirect_tqdm())
            if all(document.can_be_read_again for document in pile.documents):
                bar.reset(sum(pipeline.count(document.parse().segments) for document in pile.documents))
        job = Run(pipeline, given.strict, note, is_waiting=_is_waiting if given.input == STANDARD_INPUT else None)
        if given.nbest or given.subword_scores:
            job.write = partial(details, pipeline.translator, nbest=given.nbest or 0, subwords=given.subword_scores)
            pile = replace(pile, journal=None)  # a journal does not keep the searches
        job.translate(pile)
        bar.total = bar.n


def _pile(given: argparse.Namespace, languages: tuple[str, str]) -> Pile:
    source = Input(given.input, given.encoding, languages, given.docids)
    pile = find_pile(source, given.output, given.format)
    files = [Path(str(file)) for each in pile.documents for file in (each.source.file, each.output)]
    if given.changes and given.changes.resolve() in [path.resolve() for path in files]:
        raise UserError(f"--changes {given.changes} is also the input or the output; name another file")
    others = [each.format.name for each in pile.documents if each.format is not PLAIN]
    if others and (given.nbest or given.subword_scores or given.docids):
        raise UserError(
            f"the {others[0]} format takes no --nbest, --subword-scores or --docids; for plain text give --format lines"
        )
    pile.check()
    return pile


def _check_method(given: argparse.Namespace, method: "Method", beam: int) -> None:
    if given.nbest and given.nbest > beam:
        raise UserError(f"--nbest {given.nbest} needs a --beam of at least that")
    if method.drafts_first and (given.nbest or given.subword_scores):
        raise UserError(f"the method {method.kind} rewrites its search's result, so it has no such scores to show")
    is_steered = given.formality or given.glossary or given.approved
    if given.changes and not (method.records_changes or is_steered or given.no_context):
        raise UserError(f"the method {method.kind} does not record its changes; omit --changes")


def _shows_progress(given: argparse.Namespace) -> bool:
    """By default the bar is shown on a terminal, unless it would run into typed input or into the translation."""
    if given.progress is not None:
        return given.progress
    is_typed = given.input == STANDARD_INPUT and sys.stdin.isatty()
    return sys.stderr.isatty() and not is_typed and (given.output != STANDARD_OUTPUT or not sys.stdout.isatty())


def _is_waiting() -> bool:
    return not select.select([sys.stdin], [], [], 0.05)[0]
