"""Show a corpus as the workflow understands it: document<TAB>source[<TAB>target] rows."""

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
    parser.add_argument("--format", choices=FORMATS, type=str.lower, help="default: by the file's name")
    parser.add_argument(
        "--members", nargs="+", default=[], metavar="PATTERN", help="what to read in each file, if it is an archive"
    )
    parser.add_argument("--languages", nargs=2, metavar="CODE", help="default: those that the file names, or en de")
    options.add_docids(parser)
    options.add_reading(parser)


def run(given: argparse.Namespace) -> None:
    source = options.source(
        given, [given.file, *filter(None, [given.target])], given.format, given.docids, given.members
    )
    first, second = given.languages or ("en", "de")
    repairs: Counter[str] = Counter()
    reading = replace(source.reading(repairs, (first, second)), any_languages=not given.languages)
    size = print_documents((document for _, document in read_named(source.format, reading)), sys.stdout)
    print(f"{size.sentences} sentences in {size.documents} documents", file=sys.stderr)
    for what, count in repairs.items():
        print(f"{count} {what}", file=sys.stderr)
