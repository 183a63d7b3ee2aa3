"""Show a corpus as the workflow understands it: document<TAB>source[<TAB>target] rows."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from docfuse.cli import options
from docfuse.corpus.documents import print_documents
from docfuse.corpus.formats import READERS, guess_format, read_corpus
from docfuse.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("target", type=Path, nargs="?", metavar="TARGET_FILE")
    parser.add_argument("--format", choices=READERS, help="default: by the file's name")
    options.add_docids(parser)
    options.add_encoding(parser)


def run(given: argparse.Namespace) -> None:
    others = {role: path for role in ("target", "docids") if (path := getattr(given, role))}
    name = given.format or ("lines" if others else guess_format(given.file))
    if others and name != "lines":
        raise UserError(f"the {name} format is one file; leave out TARGET_FILE and --docids")
    repairs: Counter[str] = Counter()
    files = {"source" if name == "lines" else "text": given.file, **others}
    size = print_documents(read_corpus(name, files, given.encoding, repairs), sys.stdout)
    print(f"{size.sentences} sentences in {size.documents} documents", file=sys.stderr)
    for what, count in repairs.items():
        print(f"{count} {what}", file=sys.stderr)
