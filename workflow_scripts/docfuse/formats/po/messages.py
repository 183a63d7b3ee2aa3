"""What a program reads in a message: format directives, a keyboard accelerator, and white space at the ends."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from docfuse.formats.plumbing.template import flat, laid_out
from docfuse.formats.segments import Atom, Content, Inline, Point

_PRINTF = (
    r"%(?:\d+\$|\([^()]*\))?[-+ #0'I]*(?:\d+|\*(?:\d+\$)?)?(?:\.(?:\d+|\*(?:\d+\$)?)?)?"
    r"(?:<\w+>|\{\w+\}|(?:hh|ll|[hlLqjzt])?[A-Za-z@])"
)
_TAG_OR_ADDRESS = r"</?[A-Za-z][\w:-]*(?: [\w:-]+=[^<>]{0,500})?/?>|\b[a-z]{2,8}://\S+"
_NO_LABEL = re.compile(rf"{_TAG_OR_ADDRESS}|&#?\w+;|\$?\{{[^{{}}]*\}}|{_PRINTF}|\$\w+|(?<!\w)--?\w[\w-]*")


@dataclass(frozen=True)
class _Syntax:
    directive: str
    doubled: str
    """The characters that are written twice to mean themselves."""
    can_number: bool = False
    """True if `%2$s` takes the second argument, so that a translation may change their order."""


_SYNTAXES = {
    **dict.fromkeys(
        ("c", "objc", "php", "awk", "javascript", "java-printf", "perl", "tcl"), _Syntax(_PRINTF, "%", True)
    ),
    **dict.fromkeys(("python", "lua", "ruby", "elisp", "librep", "go"), _Syntax(_PRINTF, "%")),
    **dict.fromkeys(("python-brace", "csharp", "c++", "rust"), _Syntax(r"\{(?:[^{}]|\{[^{}]*\})*\}", "{}")),
}


def _syntax(flags: Sequence[str]) -> _Syntax | None:
    names = (flag.removesuffix("-format").removeprefix("possible-") for flag in flags if flag.endswith("-format"))
    return next((_SYNTAXES[name] for name in names if name in _SYNTAXES), None)


def _split(text: str, syntax: _Syntax) -> list[str]:
    """Split a format string into texts, with doubled characters made single, and the directives between them."""
    doubles = "|".join(re.escape(character * 2) for character in syntax.doubled)
    parts: list[list[str]] = [[]]
    for number, part in enumerate(re.split(f"({doubles}|{syntax.directive})", text)):
        if number % 2 and part != part[0] * 2:
            parts += [[part], []]
        else:
            parts[-1].append(part[0] if number % 2 else part)
    return list(map("".join, parts))


def directives(text: str, flags: Sequence[str]) -> list[str]:
    syntax = _syntax(flags)
    return sorted(_split(text, syntax)[1::2] if syntax else re.findall(rf"{_PRINTF}|%\d|\{{\w*\}}", text))


def _accelerator(text: str, usual: str) -> int | None:
    """Find the marker of a keyboard accelerator, as opposed to `max_size`, `R&D` or `~user`.

    Inside a word in small letters, only the marker that the catalogue usually has counts.
    """
    masked = _NO_LABEL.sub(lambda found: " " * len(found[0]), text) if len(text) < 200 else ""
    for marker in "_&~":
        places = [found.start() for found in re.finditer(rf"(?<!{marker}){marker}(?=[^\W_])", masked)]
        if len(places) != 1:
            continue
        left, right = re.split(r"[^\w']", masked[: places[0]])[-1], re.split(r"\W", masked[places[0] + 1 :])[0]
        is_label = text.replace(marker, "")[:1].isupper()
        if left:
            is_short = is_label and len(text.split()) < 7 and marker == usual
            is_one = (left + right).istitle() or (is_short and (left + right).islower())
        else:
            is_one = not (right.isupper() and len(right) > 4) and (is_label or right[:1].isupper() or marker == "&")
        if is_one and "_" not in right:
            return places[0]
    return None


def marker_in_use(texts: Iterable[str]) -> str:
    """The marker that most often stands before a capital at the start of a message."""
    counts = Counter(text[0] for text in texts if re.match(r"[_&~][A-Z][a-z]", text))
    return max(counts, key=counts.__getitem__, default="")


class Message:
    """One string of an entry. A directive is an atom, unless it is part of a tag or an address."""

    def __init__(self, text: str, flags: Sequence[str], usual_marker: str, is_singular: bool = False) -> None:
        self._syntax, self._marker, self._key, self._is_singular = _syntax(flags), "", "", is_singular
        core = text.strip()
        self._before, self._after = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :] if core else ""
        if (place := _accelerator(core, usual_marker)) is not None:
            self._marker, self._key = core[place], core[place + 1]
            core = core[:place] + core[place + 1 :]
        self._doubles_marker = bool(self._marker) and self._marker not in core
        parts = _split(core, self._syntax) if self._syntax else [core]
        self._directives = parts[1::2]
        self._can_number = bool(self._syntax and self._syntax.can_number) and "*" not in "".join(self._directives)
        self._embedded: list[int] = []
        """The numbers of the directives that stay in the text."""
        self.content = self._content(parts)

    def _content(self, parts: list[str]) -> list[Inline]:
        protected = bytearray(sum(map(len, parts)))
        for found in re.finditer(_TAG_OR_ADDRESS, "".join(parts)):
            protected[found.start() : found.end()] = b"\1" * len(found[0])
        content: list[Inline] = []
        texts, position = [parts[0]], len(parts[0])
        for number, (directive, after) in enumerate(zip(parts[1::2], parts[2::2], strict=True)):
            if protected[position]:
                self._embedded.append(number)
                texts += [directive, after]
            else:
                content += [
                    *laid_out("".join(texts), str),
                    Atom(number, directive, self._can_number, self._is_singular),
                ]
                texts = [after]
            position += len(directive) + len(after)
        return [*content, *laid_out("".join(texts), str)]

    def write(self, content: Content) -> str:
        parts = self._parts(content)
        if self._marker:
            self._accelerate(parts)
        used = [part for part in parts if isinstance(part, int)]
        spellings = iter(self._spellings(used))
        table = {ord(each): each * 2 for each in (self._syntax.doubled if self._syntax else "")}
        text = "".join(next(spellings) if isinstance(part, int) else part.translate(table) for part in parts)
        return self._before + text.strip() + self._after

    def _parts(self, content: Content) -> list[str | int]:
        """The translation as texts and the numbers of directives. A lost directive could crash the program."""
        waiting: dict[str, deque[int]] = {}
        for number in self._embedded:
            waiting.setdefault(self._directives[number], deque()).append(number)
        pattern = f"({self._syntax.directive})" if self._syntax and waiting else "(?!)"
        parts: list[str | int] = []
        for item in flat(content):
            if isinstance(item, Atom | Point):
                parts.append(item.markup)
            elif isinstance(item, str):
                parts += [waiting[x].popleft() if waiting.get(x) else x for x in re.split(pattern, item)]
        return parts + [each for numbers in waiting.values() for number in numbers for each in (" ", number)]

    def _spellings(self, used: list[int]) -> list[str]:
        """Directives without a name or number take their arguments in order, so a new order must be spelled out."""
        given = self._directives
        unnamed = [number for number in used if re.match(r"%(?!\d+\$|[({]|<(?!PRI|SCN)|m)|\{[:!}]", given[number])]
        if unnamed == sorted(unnamed):
            return [given[number] for number in used]
        if self._can_number:
            ranks = {number: rank for rank, number in enumerate(sorted(unnamed), 1)}
            return [f"%{ranks[number]}${given[number][1:]}" if number in ranks else given[number] for number in used]
        in_order = dict(zip(unnamed, sorted(unnamed), strict=True))
        return [given[in_order.get(number, number)] for number in used]

    def _accelerate(self, parts: list[str | int]) -> None:
        """Mark the same letter if the translation has it, or else its first Latin letter. Failing that, add the key."""
        texts = {n: part for n, part in enumerate(parts) if isinstance(part, str)}
        if self._doubles_marker:
            for n, text in texts.items():
                texts[n] = parts[n] = re.sub(
                    f"({_NO_LABEL.pattern})|{self._marker}", lambda found: found[1] or found[0] * 2, text
                )
        masked = {n: _NO_LABEL.sub(lambda found: " " * len(found[0]), text) for n, text in texts.items()}
        for pattern in (rf"\b{self._key}", self._key, "[a-z]"):
            for n, text in masked.items():
                if found := re.search(rf"(?<![&_~]){pattern}", text, re.IGNORECASE):
                    parts[n] = texts[n][: found.start()] + self._marker + texts[n][found.start() :]
                    return
        parts.append(f"({self._marker}{self._key.upper()})")
