"""Translate documents: one line out for each line in; a blank line ends a document. SRT comes back as SRT."""

import argparse
import logging
import select
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.cli import options
from docfuse.errors import UserError
from docfuse.files import atomic_text
from docfuse.formats.base import IdentifiedSegment
from docfuse.formats.lines import read_identified_lines
from docfuse.formats.plumbing.text import STANDARD_INPUT, read_lines
from docfuse.formats.registry import DEFAULT, FORMATS, WRITABLE, format_to_translate

if TYPE_CHECKING:
    from docfuse.translation.output import FileTranslator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_system(parser, needs_tm=True)
    options.add_search(parser)
    parser.add_argument("--batch-size", type=options.positive, metavar="N", help="sentences searched at once")
    parser.add_argument("--input", type=Path, default=STANDARD_INPUT, metavar="FILE", help="default: standard input")
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument("--format", choices=WRITABLE, help="default: by the input's name and first lines")
    parser.add_argument("--nbest", type=options.positive, metavar="N", help="write JSON Lines with the N best")
    parser.add_argument("--subword-scores", action="store_true", help="write JSON Lines with each model's scores")
    parser.add_argument("--progress", action=argparse.BooleanOptionalAction, help="default: on a terminal")
    options.add_docids(parser)
    options.add_encoding(parser)
    options.add_splitting(parser)


def run(given: argparse.Namespace) -> None:
    from tqdm import tqdm

    from docfuse.methods.running import Translator
    from docfuse.translation.output import FileTranslator

    if given.nbest and given.nbest > given.beam:
        raise UserError(f"--nbest {given.nbest} needs a --beam of at least that")
    system = options.system(given)
    is_piped = given.input == STANDARD_INPUT
    shown = given.progress
    if shown is None:  # not where it would run into typed input or into the translation
        shown = (
            sys.stderr.isatty() and not (is_piped and sys.stdin.isatty()) and (given.output or not sys.stdout.isatty())
        )
    with (
        tqdm(total=_count(given) if shown else None, unit=" sentences", disable=not shown) as bar,
        atomic_text(given.output) if given.output else nullcontext(sys.stdout) as stream,
    ):
        settings = options.beam_settings(given)
        translator = Translator(system, settings, given.batch_size, keeps_all=bool(given.nbest), progress=bar.update)
        language = given.source_language or system.models.source_language or "en"
        files = FileTranslator(translator, language, given.split_sentences, _is_waiting if is_piped else None)
        for text in _pieces(files, given):
            stream.write(text)
            stream.flush()
        bar.total = bar.n
    for what, count in translator.counts.items():
        logging.warning("%s: %d", what, count)


def _is_waiting() -> bool:
    return not select.select([sys.stdin], [], [], 0.05)[0]


def _count(given: argparse.Namespace) -> int | None:
    """The number of sentences to translate, if it is known beforehand and the input can be read twice."""
    if not given.input.is_file() or given.split_sentences:
        return None
    if (given.format or format_to_translate(given.input).name) != DEFAULT:
        return None
    return sum(bool(line.strip()) for line in read_lines(given.input, given.encoding))


def _pieces(translator: "FileTranslator", given: argparse.Namespace) -> Iterator[str]:
    rows = read_identified_lines([given.input], given.docids, given.encoding)
    opening: list[IdentifiedSegment] = []
    for row in rows:
        opening.append(row)
        if len(opening) > 9 or not (row[1][0].strip() or "0").isdecimal():
            break
    rows = chain(opening, rows)
    first_line = opening[-1][1][0] if opening else ""
    file_format = FORMATS[given.format] if given.format else format_to_translate(given.input, first_line)
    if file_format.name != DEFAULT and (given.nbest or given.subword_scores or given.docids):
        raise UserError(
            f"the {file_format.name} format takes no --nbest, --subword-scores or --docids; "
            "for plain text give --format lines"
        )
    if given.nbest or given.subword_scores:
        return translator.details(rows, given.nbest or 0, given.subword_scores)
    assert file_format.write
    return file_format.write(rows, given.input, translator.translations)
