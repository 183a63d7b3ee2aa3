"""The files that each format takes, and the format that a file's name suggests."""

from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Literal

from docfuse.errors import UserError
from docfuse.formats.archives import Members, each_file, locate

Format = Literal[
    "lines",
    "folder",
    "tsv",
    "csv",
    "jsonl",
    "tmx",
    "srt",
    "bcontrast",
    "news-commentary",
    "newscrawl",
    "paracrawl",
    "wmt-sgml",
    "wmt-xml",
    "iwslt-tags",
    "iwslt-xml",
    "opus-moses",
    "opus-xml",
    "europarl",
    "contrapro",
    "mt-geneval",
    "contrastive",
    "targeted",
    "bawden",
    "voita",
    "contrawsd",
    "mucow",
    "mucow-translation",
]
CONTRASTIVE = ("contrapro", "contrastive", "bawden", "voita", "contrawsd", "mucow")
"""Their items have wrong versions to be scored."""
TARGETED = ("targeted", "mucow-translation")
"""Their items have words to look for in a translation."""
CHALLENGE = (*CONTRASTIVE, *TARGETED, "mt-geneval")

_EXPORT = {"source", "target", "source_context", "target_context"}
_SIDES = [{"source", "target"}, {"target"}]
_MOSES = {"source", "target", "docids"}
FILE_ROLES: dict[str, list[set[str]]] = {
    "lines": [*_SIDES, *(roles | {"docids"} for roles in _SIDES)],
    **{name: [{"text"}, {"target"}, {"text", "docids"}, {"target", "docids"}] for name in ("tsv", "csv", "jsonl")},
    **{name: [{"text"}] for name in ("tmx", "bcontrast", "news-commentary", "paracrawl", "wmt-xml")},
    **{name: [{"target"}] for name in ("newscrawl", "opus-xml", "europarl")},
    **dict.fromkeys(("folder", "srt", "wmt-sgml", "iwslt-tags", "iwslt-xml"), _SIDES),
    **{name: [{"items"}] for name in ("contrastive", "targeted", "bawden", "voita", "contrawsd", "mucow")},
    "opus-moses": [_MOSES],
    "contrapro": [_EXPORT | {"items"}, _EXPORT | {"groups"}, _MOSES | {"items"}],
    "mt-geneval": [{"source", "target", "flipped"}],
    "mucow-translation": [{"source", "target", "key"}],
}
"""The sets of files that make a complete source."""

_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".tmx": "tmx", ".srt": "srt"}
_ANYWHERE = {".tsv": "tsv", ".json": "bcontrast", ".sgm": "wmt-sgml"}
_PACKINGS = (".gz", ".bz2", ".xz", ".zip", ".tar", ".tgz")
_LISTED = 200


def describe_files(format_name: str) -> str:
    return " or ".join(f"({', '.join(sorted(roles))})" for roles in FILE_ROLES[format_name])


def guess_format(path: Path) -> str:
    """By its name; a folder's or an archive's also by the first files inside."""
    location, own = locate(path, None), "lines" if path.is_dir() else _by_name(path)
    if own != "lines" or not isinstance(location, Members) or not path.exists():
        return own
    with closing(each_file(location)) as files:
        kinds = [_by_name(Path(name)) for name, _ in islice(files, _LISTED)]
    if len(set(kinds)) > 1:
        raise UserError(f"{path} holds {' and '.join(sorted(set(kinds)))} files; name the `format` and its `members`")
    return "folder" if kinds[0] == "lines" and len(kinds) > 1 else kinds[0]


def format_of_two(guessed: str, path: Path) -> str:
    """For a source and a target file."""
    if guessed in ("csv", "jsonl"):
        raise UserError(f"{path}: a {guessed} file holds both sides; for one sentence a line give the format `lines`")
    return "lines" if {"text"} in FILE_ROLES[guessed] else guessed


def _by_name(path: Path) -> str:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    for start, name in (("news-commentary", "news-commentary"), ("news-docs", "newscrawl")):
        if path.name.startswith(start) and (name == "newscrawl" or ".tsv" in suffixes):
            return name
    if path.name.startswith("train.tags"):
        return "iwslt-tags"
    if ".xml" in suffixes:
        return "iwslt-xml" if path.name.startswith("IWSLT") else "wmt-xml"
    last = next((suffix for suffix in reversed(suffixes) if suffix not in _PACKINGS), "")
    anywhere = (name for suffix, name in _ANYWHERE.items() if suffix in suffixes)
    return _BY_SUFFIX.get(last) or next(anywhere, "lines")


def roles_of(format_name: str, count: int) -> Sequence[str]:
    """For one or two files given without their roles."""
    if count == 2:
        return "source", "target"
    return [next((role for role in ("text", "items") if {role} in FILE_ROLES[format_name]), "target")]
