"""Splits paragraphs into sentences by rule, with Moses' lists of abbreviations."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache

from docfuse.corpus.documents import Segment
from docfuse.corpus.languages import primary

PARAGRAPHS = "lines that seem to hold three sentences or more; `split_sentences` or --split-sentences cuts them"
_SENTENCE_END = re.compile(
    r"(?<!\w)(\w*)((?<![.!?])[.!?]+)[\"'»«”“)]*\s+(?=[\"'«»“„(¿¡]*(\w))|[。！？]+[」』”）]*(?=\S)"
)


@cache
def _abbreviations(language: str) -> Container[str]:
    from sacremoses.corpus import NonbreakingPrefixes  # slow to import

    return set(NonbreakingPrefixes().words(primary(language)))


def split_sentences(paragraph: str, language: str) -> list[str]:
    """Cut after final punctuation where a capital follows, but not after an abbreviation."""
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(paragraph):
        word, mark, following = end.groups()
        starts = mark is None or (following.isalpha() and not following.islower())
        if starts and not (mark == "." and word in _abbreviations(language)):
            sentences.append(paragraph[start : end.end()].strip())
            start = end.end()
    return [*sentences, paragraph[start:].strip()]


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
