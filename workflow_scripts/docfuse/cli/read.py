"""Print a corpus as the workflow reads it, in rows of document<TAB>source[<TAB>target]."""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from docfuse.cli import options
from docfuse.corpus.documents import print_documents
from docfuse.formats import read_named
from docfuse.formats.registry import FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("target", type=Path, nargs="?", metavar="TARGET_FILE")
    parser.add_argument("--format", choices=FORMATS, type=str.lower, help="default: guessed from the file's name")
    parser.add_argument(
        "--members",
        nargs="+",
        default=[],
        metavar="PATTERN",
        help="for each file that is an archive, the files to read in it",
    )
    parser.add_argument("--languages", nargs=2, metavar="CODE", help="default: those that the file names, or en de")
    options.add_docids(parser)
    options.add_reading(parser)


def run(given: argparse.Namespace) -> None:
    files = [given.file, *filter(None, [given.target])]
    source = options.source(given, files, given.format, given.docids, given.members)
    first, second = given.languages or ("en", "de")
    repairs: Counter[str] = Counter()
    reading = replace(source.reading(repairs, (first, second)), any_languages=not given.languages)
    size = print_documents((document for _, document in read_named(source.format, reading)), sys.stdout)
    print(f"{size.sentences} sentences in {size.documents} documents", file=sys.stderr)
    for what, count in repairs.items():
        print(f"{count} {what}", file=sys.stderr)
