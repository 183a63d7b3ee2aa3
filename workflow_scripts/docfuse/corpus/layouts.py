"""The files that each format takes, and the format that a file's name suggests."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from docfuse.corpus.archives import Members, locate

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

_BY_SUFFIX = {".tsv": "tsv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".tmx": "tmx", ".srt": "srt"}
_BY_SUFFIX |= {".json": "bcontrast", ".sgm": "wmt-sgml"}


def describe_files(format_name: str) -> str:
    return " or ".join(f"({', '.join(sorted(roles))})" for roles in FILE_ROLES[format_name])


def guess_format(path: Path) -> str:
    if isinstance(locate(path, None), Members):
        inner = [Path(path.stem), *(file for file in path.rglob("[!.]*") if file.is_file())]
        names = {_by_name(file) for file in inner[path.is_dir() :]}
        return names.pop() if len(names) == 1 and names != {"lines"} else "folder" if len(inner) > 2 else "lines"
    return _by_name(path)


def _by_name(path: Path) -> str:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    for start, name in (("news-commentary", "news-commentary"), ("news-docs", "newscrawl")):
        if path.name.startswith(start) and (name == "newscrawl" or ".tsv" in suffixes):
            return name
    if path.name.startswith("train.tags"):
        return "iwslt-tags"
    if ".xml" in suffixes:
        return "iwslt-xml" if path.name.startswith("IWSLT") else "wmt-xml"
    return next((name for suffix, name in _BY_SUFFIX.items() if suffix in suffixes), "lines")


def roles_of(format_name: str, count: int) -> Sequence[str]:
    """For one or two files given without their roles."""
    if count == 2:
        return "source", "target"
    return [next((role for role in ("text", "items") if {role} in FILE_ROLES[format_name]), "target")]
