"""Splits paragraphs into sentences by rule.

sentencex does not fit. It cuts after `inkl.`, in `der 100. Tag` and in `.NET`, and never inside quotation marks, where
a model then drops a sentence.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from docfuse.corpus.documents import Segment
from docfuse.corpus.orthography import Orthography, orthography

PARAGRAPHS = "lines that seem to hold three sentences or more; `split_sentences` or --split-sentences cuts them"
_SENTENCE_END = re.compile(
    r"(?<![\w'’])(?P<word>(?:[^\W\d]\.\s?){0,3}[\w'’]*)(?P<mark>(?<![.!?…])[.!?…؟।]+)"
    r"(?P<closing>(?:[\"'»«”“’)\]*_]|\s»(?=\s))*)\s+"
    r"(?=(?:[\"'«»“„‘(\[¿¡*#@$€£]|[-–—«•·*|/>]{1,2}\s){0,4}(?P<next>\w+\.?))|[。！？]+[」』”）]*(?=\S)"
)


def sentence_starts(paragraph: str, language: str) -> list[int]:
    """Where each sentence begins."""
    starts = [0]
    for end in _SENTENCE_END.finditer(paragraph):
        first = paragraph[starts[-1] : min(end.start() + 1, starts[-1] + 20)].lstrip()[:1]
        is_numbering = bool(end["word"]) and end["word"].isdecimal() and end.start() == starts[-1]
        if end["mark"] is None or (not is_numbering and _ends(end, orthography(language), first.islower())):
            starts.append(end.end())
    return starts


def _ends(end: re.Match[str], rules: Orthography, is_uncased: bool) -> bool:
    """Whether a sentence ends at this punctuation. `is_uncased` says that it began without a capital."""
    word, mark, following = end["word"].replace(" ", ""), end["mark"], end["next"]
    if mark == ".":
        if word in rules.leading or word[:1].lower() + word[1:] in rules.leading:
            return False
        if word in rules.abbreviations or "." in word or (rules.ordinals and word.isdecimal() and len(word) < 4):
            return following in rules.openers
    if following[0].isalpha() and not following.islower():  # also `iPhone`, and scripts without capitals
        return True
    if end["closing"] or mark.endswith(("..", "…")):
        return False
    if mark != ".":
        return is_uncased or not word.istitle()  # not `Yahoo! is`
    # A short word before a number or a small letter is more often an abbreviation.
    return word.isalpha() and len(word) > 3 and (is_uncased or following[0].isdecimal())


def split_sentences(paragraph: str, language: str) -> list[str]:
    return [paragraph[start:end].strip() for start, end in pairwise([*sentence_starts(paragraph, language), None])]


def is_paragraph(text: str, language: str) -> bool:
    """True if the text seems to hold three sentences or more."""
    return len(_SENTENCE_END.findall(text)) > 1 and len(split_sentences(text, language)) > 2


def split_segments(segments: Iterable[Segment], languages: Sequence[str], counts: Counter[str]) -> Iterator[Segment]:
    """Split segments into sentences. A pair is split only if both sides give the same number of sentences."""
    for segment in segments:
        sides = list(map(split_sentences, segment, languages[-len(segment) :]))
        if len(sides[0]) != len(sides[-1]):
            counts["pairs left whole, since their sides have unequal numbers of sentences"] += 1
            yield segment
            continue
        if len(sides[0]) > 1:
            counts["lines split into sentences"] += 1
        yield from zip(*sides, strict=True)
