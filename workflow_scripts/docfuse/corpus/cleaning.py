"""Dropping what would harm training. Test sets are never cleaned."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pydantic import Field, PositiveInt

from docfuse.corpus.documents import Document, Segment
from docfuse.records import Record

# Added to both lengths, so that "Thanks." against "Haben Sie recht herzlichen Dank." passes.
_RATIO_SLACK = 3


class Cleaning(Record):
    max_words: PositiveInt = 200
    max_ratio: float = Field(default=3.0, ge=1)
    """The most that one side may outnumber the other in words, after adding 3 to both."""
    normalise_punctuation: bool = False
    """With Moses' rules, in training data only."""

    def fault(self, segment: Segment) -> str | None:
        lengths = [len(side.split()) for side in segment]
        if min(lengths) == 0:
            return "an empty side"
        if max(lengths) > self.max_words:
            return "too many words"
        if max(lengths) + _RATIO_SLACK > self.max_ratio * (min(lengths) + _RATIO_SLACK):
            return "unequal lengths"
        return None


def clean(documents: Iterable[Document], cleaning: Cleaning, counts: Counter[str]) -> Iterator[Document]:
    """A dropped sentence leaves its document whole: the context is a little older, but still true."""
    for document in documents:
        kept = []
        for segment in document:
            if fault := cleaning.fault(segment):
                counts[f"sentences dropped for {fault}"] += 1
            else:
                kept.append(segment)
        if kept:
            yield kept
