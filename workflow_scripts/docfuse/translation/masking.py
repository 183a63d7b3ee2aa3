"""A sentence as a model gets it: without tags, with a stand-in word for each atom, and not in capitals."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from docfuse.corpus.orthography import UNSPACED
from docfuse.formats.segments import plain_text
from docfuse.translation.marked import ATOM, CLOSE, MARK, OPEN, SPACE, SYMBOL, Marked, as_content

# The ways to name atoms, in the order in which they are tried. Names give the best grammar, but a model that writes
# another script spells them anew.
_WORDS = (("Xena", "Yoko", "Zorro", "Quinn", "Wanda", "Ugo"), tuple("XYZQWV"), ())
STYLES = len(_WORDS)
HARD_SPACES = "\xa0\u2007\u2009\u202f"
_NUMBER = re.compile(r"(?<![\w.,])\d+(?:[.,:]\d+)*(?![.,:]?\w)")
_WITH_DIGITS = re.compile(r"(?<![A-Za-z])[A-Za-z]*\d(?:[A-Za-z\d]|[.,:]\d)*")  # also 40th, 189m and A4
_COUNT = re.compile(
    r"%(?:\d+\$|\(\w+\))?[-+#0']*\d*(?:\.\d+)?(?:[hlLqjzt]*[diuf]|<PRI\w+>)|\W{0,2}\d[\W\d]*|\W+(?:n|num|count)\W+|#"
)
_CAPITALS = re.compile(r"(?<!\w)[^\W\d_]+(?:['’][^\W\d_]+)?(?!\w)")
_SHORTEST_SHOUT = 4  # letters; a shorter word in capitals is taken for an acronym


@dataclass(frozen=True)
class StandIn:
    word: str
    place: int | None
    """Of its atom in the sentence. None for a number, which is not a mark."""
    number: str = ""
    glued: tuple[bool, bool] = (False, False)
    """Whether the atom touches a word before it, and after it. The model gets a space there."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        before, after = (r"\d", r"\d") if self.word.isdecimal() else (rf"[^\W_{UNSPACED}]",) * 2
        return re.compile(rf"(?<!{before}){self.word}(?!{after})")

    @cached_property
    def altered(self) -> re.Pattern[str]:
        """A name also when it is inflected, joined to a word, or in another case."""
        is_name = self.word in _WORDS[0]
        return re.compile(rf"(?:{self.word}|\b(?i:{self.word}))(?:s\b)?") if is_name else self.pattern


@dataclass(frozen=True)
class Masked:
    sentence: Marked
    text: str
    stand_ins: list[StandIn]
    offsets: dict[int, int]
    """For each mark of the sentence, where it lies in `text`."""
    capitals: list[tuple[int, int]]
    """The stretches of `text` that the sentence has in capitals."""
    hard_spaces: dict[int, str]
    """By their places in `text`, which has ordinary spaces there: the sentence's no-break spaces."""

    def restored(self, translation: str) -> str:
        """The translation with what each stand-in reads as, and without any other mark."""
        for each in self.stand_ins:
            atom = [] if each.place is None else as_content([(ATOM, self.sentence.marks[each.place])])
            text = each.number or plain_text(atom)
            translation = text.join(each.pattern.split(translation))
        return translation


def mask(sentence: Marked, plainer: Mapping[int, str], style: int = 0) -> Masked:
    """Every style but the first hides the numbers too, and the last hides every word that has a digit."""
    words, numbers = _unused(sentence.text, style)
    text, stand_ins, offsets, start = "", [], {}, 0
    shouts = _shouted(sentence.text)
    source = _calmed(sentence.text, shouts)
    edges = {edge: 0 for extent in shouts for edge in extent}
    numeric = (_NUMBER if style == 1 else _WITH_DIGITS).finditer(source) if style else ()
    hidden = {found.start(): sentence.text[found.start() : found.end()] for found in numeric}
    for place in sorted({*sentence.marks, *hidden, *edges, len(source)}):
        text = _extended(text, source[start:place].translate(plainer))
        start, character = max(start, place), source[place : place + 1]
        offsets[place] = edges[place] = len(text)
        if place in hidden:
            stand_ins.append(StandIn(next(numbers if style == 1 else words), None, hidden[place]))
            text, start = text + stand_ins[-1].word, place + len(hidden[place])
        elif character in (ATOM, SYMBOL):
            atom = sentence.marks[place]
            is_count = style < STYLES - 1 and _COUNT.fullmatch(atom.text)
            is_one = is_count and (atom.is_one or atom.text == "1") and not style and "1" not in source + text
            glued = text[-1:].isalnum(), MARK.sub("", source[place + 1 : place + 9])[:1].isalnum()
            stand_ins.append(StandIn("1" if is_one else next(numbers if is_count else words), place, glued=glued))
            text, start = text + " " * glued[0] + stand_ins[-1].word + " " * glued[1], place + 1
        elif place in sentence.marks:
            is_gap = character == SPACE or (source[place : place + 2] == CLOSE + OPEN and _are_items(source, place))
            text, start = _extended(text, " " * is_gap), place + 1
    capitals = [(edges[first], edges[last]) for first, last in shouts]
    hard = {found.start(): found[0] for found in re.finditer(f"[{HARD_SPACES}]", text.rstrip())}
    text = re.sub(f"[{HARD_SPACES}]", " ", text.rstrip())
    return Masked(sentence, text, stand_ins, {place: offsets[place] for place in sentence.marks}, capitals, hard)


def _are_items(text: str, place: int) -> bool:
    """True where a span touches the next, which begins with a capital, as the entries of a menu do."""
    return (
        text[max(place - 9, 0) : place].rstrip(CLOSE)[-1:].isalnum()
        and text[place + 1 : place + 9].lstrip(OPEN)[:1].isupper()
    )


def _extended(text: str, more: str) -> str:
    more = re.sub(rf"\s\s+|[^\S{HARD_SPACES}]", " ", more)
    return text + (more if text[-1:].strip() else more.lstrip())


def _unused(text: str, style: int) -> tuple[Iterator[str], Iterator[str]]:
    """Words and numbers that cannot be mistaken for any of the text."""
    folded = text.casefold()
    taken = set(re.findall(rf"[^\W_{UNSPACED}]+", folded))
    names = (word for word in _WORDS[style] if word.casefold() not in (folded if len(word) > 1 else taken))
    codes = (word for n in count(1) if (word := f"X{n}").casefold() not in taken)
    numbers = (str(n) for n in count(37, 4) if n % 10 != 1 and str(n) not in text)  # 21 takes a singular in Russian
    return (word for words in (names, codes) for word in words), numbers


def _shouted(text: str) -> list[tuple[int, int]]:
    """The whole sentence if it is in capitals, or else its runs of three or more such words."""
    if text.isupper():
        return [(0, len(text))] if sum(map(str.isalpha, text)) >= _SHORTEST_SHOUT else []
    runs: list[list[re.Match[str]]] = [[]]
    for word in _CAPITALS.finditer(text):
        follows = runs[-1] and not MARK.sub("", text[runs[-1][-1].end() : word.start()]).strip()
        if not (word[0].isupper() and follows):
            runs.append([])
        if word[0].isupper():
            runs[-1].append(word)
    return [(run[0].start(), run[-1].end()) for run in runs if len(run) > 2]


def _calmed(text: str, shouts: list[tuple[int, int]]) -> str:
    """The text with these stretches in small letters, at the same length. A sentence's first letter and *I* stay."""
    for start, end in shouts:
        small = re.sub(r"\bi\b", "I", "".join(c.lower() if len(c.lower()) == 1 else c for c in text[start:end]))
        first = next((place for place, character in enumerate(text) if character.isalpha()), 0)
        calm = text[:start] + small + text[end:]
        text = calm[:first] + text[first] + calm[first + 1 :]
    return text
