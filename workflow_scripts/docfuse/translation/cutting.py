"""Cuts a segment into the sentences that a model translates. Whatever lies between them is copied."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from docfuse.corpus.sentences import sentence_starts
from docfuse.translation.marked import ATOM, CLOSE, MARK, MARKS, OPEN, POINT, SPACE, STOP, SYMBOL, Marked

# An atom reads as a capital that is no language's initial, so that a sentence can both begin and end with one.
_AS_READ = str.maketrans({ATOM: "Ʌ", **dict.fromkeys((SYMBOL, OPEN, CLOSE, POINT, SPACE), " ")})
_BLANK = rf"[\s{SYMBOL}{OPEN}{CLOSE}{POINT}{SPACE}]"
# A model would only damage a bullet, a number in a list, or a program's name before its message.
_LEADING = re.compile(rf"(?:{_BLANK}|(?:[-–—•·*>#]{{1,6}}|\(?\d{{1,2}}[.)]|{ATOM}(?::[{ATOM}\d]+)*:)(?={_BLANK}))*")
_TRAILING = re.compile(rf"{_BLANK}*(?:(?:{_BLANK}|[\W\d]){{0,12}}?{ATOM}['\"‘“(\[]?{_BLANK}+:{_BLANK}*)?")  # backwards
_LETTER = re.compile(r"[^\W\d_]")
_CLAUSE_END = re.compile(rf"(?:[.!?;:]|(?P<comma>,)|\s[-–—])[\"'”’)]*[\s{SPACE}]+(?=[\w{MARKS}\"“(])")

_MOST_MARKS, _MOST_CHARACTERS = 32, 4000  # in one sentence

Extent = tuple[int, int]


def sentences(marked: Marked, language: str, splits: bool) -> list[Extent]:
    """The stretches to translate. Without `splits`, only a mark that ends a sentence cuts the text."""
    text, pairs = marked.text, marked.pairs()
    found = (_trimmed(text, pairs, *extent) for extent in _stretches(text, language, splits))
    return [(start, end) for start, end in found if _LETTER.search(text, start, end)]


def _stretches(text: str, language: str, splits: bool) -> Iterator[Extent]:
    for part in re.finditer(f"[^{STOP}]+", text):
        starts = sentence_starts(part[0].translate(_AS_READ), language) if splits else [0]
        for start, end in pairwise([*starts, len(part[0])]):
            yield from _bounded(text, part.start() + start, part.start() + end)


def _bounded(text: str, start: int, end: int) -> Iterator[Extent]:
    """Cut what has more marks or characters than a model can carry through, after a comma or else between words."""
    while True:
        marks = list(islice(MARK.finditer(text, start, min(end, start + _MOST_CHARACTERS)), _MOST_MARKS + 1))
        limit = marks[-1].start() if len(marks) > _MOST_MARKS else start + _MOST_CHARACTERS
        if limit >= end:
            break
        middle = (start + limit) // 2
        gaps = (text.rfind(gap, middle, limit) for gap in (", ", " ", SPACE))
        yield start, (start := next((gap + 1 for gap in gaps if gap >= 0), limit))
    yield start, end


def _trimmed(text: str, pairs: dict[int, int], start: int, end: int) -> Extent:
    """Leave out what needs no translation at both ends, except for the tags of a span that covers only some words."""
    leading = _LEADING.match(text, start, end)
    assert leading
    trailing = _TRAILING.match(text[leading.end() : end][::-1])
    assert trailing
    first, last = leading.end(), end - trailing.end()
    opens = [place for place in range(start, first) if first < pairs.get(place, -1) < last]
    closes = [place for place in range(last, end) if first < pairs.get(place, -1) < last]
    return min(opens, default=first), max(closes, default=last - 1) + 1


def clauses(text: str) -> list[str]:
    """Cut a sentence at its strongest inner punctuation, or else at the comma that is nearest to its middle."""
    ends = [end for end in _CLAUSE_END.finditer(text) if _LETTER.search(text, end.end())]
    cuts = [end.end() for end in ends if not end["comma"]]
    cuts = cuts or sorted((end.end() for end in ends), key=lambda cut: abs(2 * cut - len(text)))[:1]
    return [text[start:end].strip() for start, end in pairwise([0, *cuts, len(text)])]
