"""Translate documents: one line out for each line in; a blank line ends a document."""

import argparse
import logging
import sys
from contextlib import nullcontext
from pathlib import Path

from docfuse.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_system(parser, needs_tm=True)
    options.add_search(parser)
    parser.add_argument("--batch-size", type=options.positive, metavar="N", help="sentences searched at once")
    parser.add_argument("--input", type=Path, default=Path("-"), metavar="FILE", help="default: standard input")
    parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")
    options.add_docids(parser)
    options.add_encoding(parser)


def run(given: argparse.Namespace) -> None:
    from docfuse.api import load_system, translate_lines
    from docfuse.corpus.formats.plain import read_identified_lines
    from docfuse.files import atomic_text
    from docfuse.search.documents import Translator

    system = load_system(given.tm, given.lm, given.ilm, given.scales, given.device)
    translator = Translator(system, options.beam_settings(given), given.batch_size)
    rows = read_identified_lines([given.input], given.docids, given.encoding)
    with atomic_text(given.output) if given.output else nullcontext(sys.stdout) as stream:
        stream.writelines(f"{line}\n" for line in translate_lines(translator, rows))
    for what, count in translator.counts.items():
        logging.warning("%s: %d", what, count)
