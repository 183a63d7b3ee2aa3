"""Drops the sentences that would harm training. Test sets are never cleaned."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pydantic import Field, PositiveInt

from docfuse.corpus.documents import Document, Segment, count_words
from docfuse.corpus.orthography import estimate_words, lacks_spaces
from docfuse.records import Record

# Added to both lengths, so that "Thanks." against "Haben Sie recht herzlichen Dank." passes.
_RATIO_SLACK = 3


class Cleaning(Record):
    max_words: PositiveInt = 200
    max_ratio: float = Field(default=3.0, ge=1)
    """The largest allowed ratio of the two sides' word counts, after adding 3 to both."""
    normalise_punctuation: bool = False
    """Normalise punctuation with Moses' rules. This applies to training data only."""

    def fault(self, segment: Segment, unspaced: Sequence[int] = ()) -> str | None:
        """The reason to drop the segment, or None if it is fine. `unspaced` are the sides that lack spaces."""
        lengths: list[float] = list(map(count_words, segment))
        shortest, longest = min(lengths), max(lengths)
        if shortest == 0:
            return "an empty side"
        if longest > self.max_words:
            return "too many words"
        if unspaced and len(segment) == 2:
            lengths = [estimate_words(text) if n in unspaced else lengths[n] for n, text in enumerate(segment)]
            shortest, longest = min(lengths), max(lengths)
        if longest + _RATIO_SLACK > self.max_ratio * (shortest + _RATIO_SLACK):
            return "unequal lengths"
        return None


def clean(
    documents: Iterable[Document], cleaning: Cleaning, counts: Counter[str], languages: Sequence[str] = ()
) -> Iterator[Document]:
    """Drop faulty sentences. The document is not split there: the context becomes a little older, but stays true."""
    unspaced = [n for n, language in enumerate(languages) if lacks_spaces(language)]
    for document in documents:
        kept = []
        for segment in document:
            if fault := cleaning.fault(segment, unspaced):
                counts[f"sentences dropped for {fault}"] += 1
            else:
                kept.append(segment)
        if kept:
            yield kept
