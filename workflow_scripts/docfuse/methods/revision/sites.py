"""Sites: the places in a draft that context may change, each with its variants."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["pronoun", "person"]

_WORD = re.compile(r"[^\W\d_]+")
_BEFORE_A_SENTENCE = re.compile(r"(?:^|[.!?:…\"„“«»–—]|\s-)\W*$")


class Token(NamedTuple):
    """A run of letters, so that "it's" is two."""

    text: str
    start: int
    end: int
    gap: str
    """What stands between it and the token before."""

    @property
    def lower(self) -> str:
        return self.text.lower()


class Edit(NamedTuple):
    """New text for the draft's characters from `start` up to `end`."""

    start: int
    end: int
    new: str


@dataclass(frozen=True)
class Variant:
    edits: tuple[Edit, ...]
    word: str
    """Its pronoun or noun, in lower case."""
    genders: frozenset[str]
    """Several, where one word serves them all."""
    features: Mapping[str, float] = field(default_factory=dict)
    """What the gate knows about it besides the judges' scores."""


def _unknown(_text: str) -> None:
    return None


@dataclass(frozen=True)
class Site:
    kind: Kind
    variants: tuple[Variant, ...]
    """The first is the draft itself, and has no edits."""
    source_place: int | None = None
    """Which of the source's tokens a pronoun translates."""
    antecedents: Callable[[str], frozenset[str] | None] = _unknown
    """Gives the genders of the nouns in a text that the site could refer to, or None if they cannot be told."""

    @property
    def start(self) -> int:
        return min(edit.start for variant in self.variants for edit in variant.edits)

    @property
    def end(self) -> int:
        return max(edit.end for variant in self.variants for edit in variant.edits)


def tokens_of(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _WORD.finditer(text):
        tokens.append(Token(match[0], *match.span(), text[tokens[-1].end if tokens else 0 : match.start()]))
    return tokens


def begins_sentence(text: str, token: Token) -> bool:
    """True also after a colon, a quotation mark or a dash, where any word may be capitalised."""
    return bool(_BEFORE_A_SENTENCE.search(text[: token.start]))


def replacing(token: Token, word: str) -> Edit:
    """The edit that writes `word` in the token's place, capitalised as the token is."""
    if len(token.text) > 1 and token.text.isupper():
        word = word.upper()
    elif token.text[0].isupper():
        word = word[0].upper() + word[1:]
    return Edit(token.start, token.end, word)


def respelt(text: str, edit: Edit, spelling: Mapping[str, str]) -> Edit:
    """The edit, widened to the word before it where the two are spelt otherwise together."""
    written = (text[: edit.start] + edit.new).replace("’", "'")
    for wrong, right in spelling.items():
        if found := re.search(rf"(?<!\w){re.escape(wrong)}$", written, re.IGNORECASE):
            return replacing(Token(found[0], found.start(), edit.end, ""), right)
    return edit


def edited(text: str, edits: Iterable[Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
