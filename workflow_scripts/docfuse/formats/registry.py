"""The formats of corpora, and how one is chosen for a file. To add one, write its module and list it here."""

from contextlib import closing
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name

from docfuse.errors import UserError
from docfuse.formats import folder, lines
from docfuse.formats.base import Format
from docfuse.formats.plumbing.archives import Members, each_file, locate

# Each entry is `module:record`.
# A file gets the first format that recognises its name, so a specific format must come before a general one.
_ENTRIES = [
    "lines:FORMAT",
    "folder:FORMAT",
    "news_commentary:FORMAT",
    "newscrawl:FORMAT",
    "iwslt:TAGS",
    "iwslt:XML",
    "wmt_xml:FORMAT",
    "tables:CSV",
    "jsonl:FORMAT",
    "tmx:FORMAT",
    "srt:FORMAT",
    "tables:TSV",
    "bcontrast:FORMAT",
    "wmt_sgml:FORMAT",
    "paracrawl:FORMAT",
    "opus_moses:FORMAT",
    "opus_xml:FORMAT",
    "europarl:FORMAT",
    "msctd:FORMAT",
    "xdailydialog:FORMAT",
]
_ALL: list[Format] = [resolve_name(f"docfuse.formats.{entry}") for entry in _ENTRIES]
FORMATS = {each.name: each for each in _ALL}
DEFAULT = lines.FORMAT.name
_FILES_INSPECTED = 200


def guess_format(path: Path) -> str:
    """Guess the format from the file's name. For a folder or archive, the names of its first files count too."""
    location, own = locate(path, None), DEFAULT if path.is_dir() else _by_name(path.name)
    if own != DEFAULT or not isinstance(location, Members) or not path.exists():
        return own
    with closing(each_file(location)) as files:
        kinds = [_by_name(Path(name).name) for name, _ in islice(files, _FILES_INSPECTED)]
    if len(set(kinds)) > 1:
        raise UserError(f"{path} holds {' and '.join(sorted(set(kinds)))} files; name the `format` and its `members`")
    return folder.FORMAT.name if kinds[0] == DEFAULT and len(kinds) > 1 else kinds[0]


def _by_name(file_name: str) -> str:
    return next((each.name for each in _ALL if each.recognises and each.recognises(file_name)), DEFAULT)


def format_of_two(guessed: str, path: Path) -> str:
    """The format of a source file and a target file, given the guess for the first of them."""
    if FORMATS[guessed].refuses_two_files:
        raise UserError(f"{path}: a {guessed} file holds both sides; for one sentence a line give the format `lines`")
    return DEFAULT if {"text"} in FORMATS[guessed].files else guessed
