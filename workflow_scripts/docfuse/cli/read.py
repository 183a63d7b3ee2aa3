"""Show a corpus as the workflow understands it: document<TAB>source[<TAB>target] rows."""

import argparse
import sys
from collections import Counter
from itertools import zip_longest
from pathlib import Path

from docfuse.cli import options
from docfuse.corpus.archives import locate
from docfuse.corpus.documents import print_documents
from docfuse.corpus.formats import READERS, guess_format, read_corpus
from docfuse.corpus.sources import FILE_ROLES, describe_files
from docfuse.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("target", type=Path, nargs="?", metavar="TARGET_FILE")
    parser.add_argument("--format", choices=READERS, help="default: by the file's name")
    parser.add_argument(
        "--members", nargs="+", default=[], metavar="PATTERN", help="what to read in each file, if it is an archive"
    )
    parser.add_argument("--languages", nargs=2, default=["en", "de"], metavar="CODE", help="default: en de")
    options.add_docids(parser)
    options.add_encoding(parser)


def run(given: argparse.Namespace) -> None:
    name = given.format or guess_format(Path(given.members[0]) if given.members else given.file)
    if not given.format and (given.docids or (given.target and FILE_ROLES[name] == [{"text"}])):
        name = "lines"
    first = "text" if FILE_ROLES[name] == [{"text"}] else "source" if given.target else "target"
    paths = {first: given.file} | {role: path for role in ("target", "docids") if (path := getattr(given, role))}
    if set(paths) not in FILE_ROLES[name] or len(given.members) > len(paths):
        raise UserError(f"the {name} format takes the files {describe_files(name)}, and at most one pattern for each")
    files = {role: locate(paths[role], pattern) for role, pattern in zip_longest(paths, given.members)}
    repairs: Counter[str] = Counter()
    size = print_documents(read_corpus(name, files, given.encoding, repairs, tuple(given.languages)), sys.stdout)
    print(f"{size.sentences} sentences in {size.documents} documents", file=sys.stderr)
    for what, count in repairs.items():
        print(f"{count} {what}", file=sys.stderr)
