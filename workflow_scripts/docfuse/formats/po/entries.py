"""The syntax of a PO file. Each entry keeps its lines as they were written.

polib and Babel do not fit. Both wrap every string and reference anew and move obsolete entries, so that a diff shows
the whole file. polib also turns escapes such as `\\a` and `\\033` into a literal backslash.
"""

import codecs
import re
from dataclasses import dataclass, field
from functools import cached_property

from docfuse.errors import UserError

_WIDTH = 79
_STRING = r'"((?:[^"\\]|\\.)*)"'
_LINE = re.compile(rf"\s*(?:(msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)\s*)?((?:{_STRING}\s*)+)(?:#.*)?")
_ESCAPE = re.compile(r"(?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{2})+|\\(.)")
_LETTERS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", '"': '"', "\\": "\\"}
_ESCAPES = str.maketrans(
    {chr(code): f"\\{code:03o}" for code in range(1, 32)}
    | {"\0": "", "\x04": ""}  # gettext separates plural forms and contexts with these
    | {character: f"\\{letter}" for letter, character in _LETTERS.items()}
)
_FOLLOWS = {"msgctxt": ("",), "msgid": ("", "msgctxt"), "msgid_plural": ("msgid",), "msgstr": ("msgid",)}


@dataclass
class Entry:
    """A message, or only comments, as an obsolete entry is. Its lines have their line feeds."""

    line: int
    comments: list[str] = field(default_factory=list)
    head: list[str] = field(default_factory=list)
    """The lines of msgctxt, msgid and msgid_plural."""
    sources: dict[str, list[str]] = field(default_factory=dict)
    """The lines of each msgstr."""
    after: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def source(self) -> list[list[str]]:
        return [self.comments, self.head, *self.sources.values(), self.after]

    @property
    def is_header(self) -> bool:
        return self.fields.keys() == {"msgid", "msgstr"} and not self.fields["msgid"]

    @cached_property
    def flags(self) -> list[str]:
        lines = (line[2:] for line in self.comments if line.startswith("#,"))
        return [flag.strip() for line in lines for flag in line.split(",") if flag.strip()]

    @cached_property
    def files(self) -> set[str]:
        """The source files that the message is from."""
        return {
            place.partition(":")[0] for line in self.comments if line.startswith("#:") for place in line[2:].split()
        }


def _unescaped(found: re.Match[str]) -> str:
    if found[1]:
        return _LETTERS.get(found[1], found[1])
    return codecs.decode(found[0], "unicode_escape").encode("latin-1", "replace").decode(errors="replace")


def _faulty(name: object, number: int, problem: str) -> UserError:
    return UserError(f"{name}, line {number}: {problem}; `msgfmt -c` lists the faults of a PO file")


def _may_follow(key: str, previous: str) -> bool:
    if not key.startswith("msgstr["):
        return previous in _FOLLOWS[key]
    return previous == "msgid_plural" if key == "msgstr[0]" else previous.startswith("msgstr[") and previous != key


def _blocks(text: str, name: object) -> list[tuple[Entry, list[tuple[int, str, re.Match[str]]]]]:
    """Split the text into entries, each with its comments and with the lines of its strings."""
    blocks: list[tuple[Entry, list[tuple[int, str, re.Match[str]]]]] = [(Entry(1), [])]
    is_complete = False
    for number, line in enumerate(text.split("\n")[:-1], 1):
        found, is_comment = _LINE.fullmatch(line), line.lstrip().startswith("#")
        if line.strip() and not found and not is_comment:
            raise _faulty(name, number, "this is no comment, and no msgid, msgstr or string in quotes")
        starts = (is_comment and not line.startswith("#~")) or (found and found[1] in ("msgctxt", "msgid"))
        if is_complete and starts:
            blocks.append((Entry(number), []))
            is_complete = False
        entry, strings = blocks[-1]
        if found:
            strings.append((number, f"{line}\n", found))
            is_complete = is_complete or (found[1] or "").startswith("msgstr")
        else:
            is_complete = is_complete or line.startswith("#~ msgstr")
            (entry.after if is_complete else entry.head if strings else entry.comments).append(f"{line}\n")
    return blocks


def read_entries(text: str, name: object) -> list[Entry]:
    entries = []
    for entry, strings in _blocks(text, name):
        parts: dict[str, list[str]] = {}
        key = ""
        for number, line, found in strings:
            if not (_may_follow(found[1], key) if found[1] else key):
                raise _faulty(name, number, f"{found[1] or 'a string'} is out of place")
            key, entry.line = found[1] or key, entry.line if key else number
            parts.setdefault(key, []).extend(re.findall(_STRING, found[2]))
            (entry.sources.setdefault(key, []) if key.startswith("msgstr") else entry.head).append(line)
        if strings and not entry.sources:
            raise _faulty(name, entry.line, "this message has no msgstr")
        entry.fields = {key: _ESCAPE.sub(_unescaped, "".join(texts)) for key, texts in parts.items()}
        entries.append(entry)
    return entries


def spelled(keyword: str, text: str, wraps: bool) -> str:
    """Write a string as gettext does: with a new line after each `\\n`, and wrapped at spaces."""
    lines = [line.translate(_ESCAPES) for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
    if len(lines) < 2 and (not wraps or len(keyword) + len("".join(lines)) + 3 <= _WIDTH):
        return f'{keyword} "{"".join(lines)}"\n'
    return f'{keyword} ""\n' + "".join(
        f'"{part}"\n' for line in lines for part in (_wrapped(line) if wraps else [line])
    )


def _wrapped(line: str) -> list[str]:
    """Unlike `textwrap`, gettext leaves each space at the end of the line before."""
    return re.findall(rf".{{1,{_WIDTH - 2}}}\Z|.{{0,{_WIDTH - 3}}} |[^ ]+ ?", line)
