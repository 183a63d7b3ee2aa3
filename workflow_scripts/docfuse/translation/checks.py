"""What can be seen to be wrong with a translation without understanding it."""

import re
from collections import Counter

from docfuse.corpus.orthography import UNSPACED
from docfuse.translation.alphabet import UNWRITTEN
from docfuse.translation.masking import Masked, StandIn
from docfuse.translation.protection import IN_ORDER, PLACEHOLDER

Fault = tuple[str, str]
"""Its kind, under which it is counted, and a description."""
PLACEHOLDERS, NUMBERS, LOOPS, LENGTH = "a lost or doubled placeholder", "a changed number", "a loop", "an odd length"
ORDER, LETTERS, COPY = "placeholders out of order", "a letter that the model cannot write", "no translation"

_THOUSANDS = [re.compile(rf"(?<=\d)[{marks}](?=\d{{3}}(?!\d))") for marks in (",.'’", r",.'’\s")]
_GARBLED = re.compile(r"(?<!\d)\d{1,3}([.,])\d{3}\1\d\d?(?!\d)")  # one mark for thousands and for decimals
_AFTERNOON = re.compile(r"(?<![\d:.])(\d\d?)(?:[:.]\d\d)?\s?p\.?m\b", re.IGNORECASE)
_WORD = re.compile(rf"[{UNSPACED}]|\w+|[^\w\s,]")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?=[.,:;!?]*(?!\S))")
_LONGEST_LOOP = 8  # words
_LEAST_WORDS, _COPIED = 4, 0.7
# A translation is too short below the first line, and too long above the second: a share of the source plus characters.
_SHORTEST, _LONGEST = (0.6, -10), (2.0, 25)


def faults(masked: Masked, translation: str, growth: float = 1.0) -> list[Fault]:
    """`growth` is how much longer than its source a translation usually is."""
    found = [*_stand_ins(masked, translation), *_numbers(masked.text, translation, masked.stand_ins)]
    if UNWRITTEN in translation:
        found.append((LETTERS, f"the model cannot write a letter, for which {UNWRITTEN} stands"))
    if _is_copied(masked.text, translation):
        found.append((COPY, "the model left the sentence untranslated"))
    source, target = growth * _length(masked.text), _length(translation)
    if repeats(translation)[0] > max(repeats(masked.text)[0], 3):
        found.append((LOOPS, "the translation repeated itself"))
    elif target < _SHORTEST[0] * source + _SHORTEST[1] or not _has_words(masked, translation):
        found.append((LENGTH, "the translation is much shorter than its source"))
    elif target > _LONGEST[0] * source + _LONGEST[1]:
        found.append((LENGTH, "the translation is much longer than its source"))
    return found


def in_order(masked: Masked) -> list[StandIn]:
    """The stand-ins whose atoms must keep their order."""
    atoms = ((each, masked.sentence.marks[each.place]) for each in masked.stand_ins if each.place is not None)
    return [each for each, atom in atoms if not atom.may_move and IN_ORDER.fullmatch(atom.text)]


def _stand_ins(masked: Masked, translation: str) -> list[Fault]:
    found = []
    for each in masked.stand_ins:
        if (times := len(each.altered.findall(translation)) if each.pattern.search(translation) else 0) != 1:
            text = each.number if each.place is None else masked.sentence.marks[each.place].text or "a mark"
            what = "doubled" if times else "lost"
            found.append((PLACEHOLDERS, f"the model {what} '{text}'; check its place"))
    places = [match.start() for each in in_order(masked) if (match := each.pattern.search(translation))]
    if places != sorted(places):
        found.append((ORDER, "the model moved placeholders that must keep their order; check which is which"))
    # A "%" of the source and the stand-in after it only look like a placeholder.
    if invented := [each for each in re.findall(PLACEHOLDER, translation) if each not in masked.text]:
        found.append((PLACEHOLDERS, f"the model made up '{invented[0]}'"))
    return found


def _numbers(source: str, translation: str, stand_ins: list[StandIn]) -> list[Fault]:
    """The digits must agree. Separators may follow the target language, and 3 p.m. may become 15."""
    for each in stand_ins:
        source, translation = each.pattern.sub(" ", source), each.pattern.sub(" ", translation)
    if (garbled := _GARBLED.search(translation)) and garbled[0] not in source:
        return [(NUMBERS, f"the number {garbled[0]} has wrong separators")]
    wrong: list[int] = []
    for thousands in _THOUSANDS:
        given, written = (
            Counter(map(int, re.findall(r"\d{1,99}", thousands.sub("", t)))) for t in (source, translation)
        )
        for hour in map(int, _AFTERNOON.findall(source)):
            if written[hour + 12] > given[hour + 12]:
                written.update({hour: 1, hour + 12: -1})
        if not (wrong := [number for number in given if written[number] != given[number]]):
            break
    return [(NUMBERS, f"the number {number} is lost, changed or doubled") for number in wrong]


def _is_copied(source: str, translation: str) -> bool:
    """True if most of a sentence's ordinary words are still there. Names and short labels may well stay."""
    words, kept = ({word for word in _PLAIN_WORD.findall(text) if word.islower()} for text in (source, translation))
    if source[1:] == translation[1:]:  # also with a new capital
        return len(words) >= _LEAST_WORDS - 1 or (source.endswith(tuple(".!?")) and any(len(w) > 2 for w in words))
    return len(words) >= _LEAST_WORDS and len(words & kept) > _COPIED * len(words)


def _has_words(masked: Masked, translation: str) -> bool:
    """False if the model wrote nothing but stand-ins and punctuation."""
    for each in masked.stand_ins:
        translation = each.pattern.sub("", translation)
    return any(map(str.isalnum, translation))


def _length(text: str) -> int:
    """A Chinese or Japanese character says about as much as three letters."""
    return len(text) + 2 * len(re.findall("[\u2e80-\u9fff\uac00-\ud7af]", text))


def repeats(text: str) -> tuple[int, list[int]]:
    """How often the most repeated phrase comes in a row, and where each of its copies ends."""
    words = list(_WORD.finditer(text))
    folded, best = [word[0].casefold() for word in words], (1, 0, 0)
    for size in range(1, _LONGEST_LOOP + 1):
        run = 0
        for place in range(size, len(words)):
            run = run + 1 if folded[place] == folded[place - size] else 0
            if run // size + 1 > best[0]:
                best = (run // size + 1, place, size)
    times, last, size = best
    return times, [words[last - size * n].end() for n in reversed(range(times))] if size else []
