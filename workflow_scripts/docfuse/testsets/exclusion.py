"""Keeps test text out of training data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from docfuse.corpus.documents import Document, Segment
from docfuse.corpus.orthography import estimate_words, is_unspaced
from docfuse.formats.opus_moses import film_of
from docfuse.testsets.passages import Passage

LEAST_WORDS = 4  # shorter lines, such as "Ich weiß nicht.", are stock phrases that any film has
_NOT_LETTERS = re.compile(r"[\W_]+")


def wording(text: str) -> str:
    """The text without spacing, punctuation and case, so that sentences that differ only in those compare equal."""
    return _NOT_LETTERS.sub("", text).casefold()


def _is_long(text: str) -> bool:
    runs = re.findall(r"\w+", text)
    return (estimate_words(" ".join(runs)) if any(map(is_unspaced, runs)) else len(runs)) >= LEAST_WORDS


def _wordings(sentences: Iterable[str]) -> set[str]:
    return set(map(wording, filter(_is_long, sentences)))


def overlap(sentences: Sequence[str], corpus: Iterable[str]) -> int:
    """Count the sentences that also occur in the corpus, leaving out short stock phrases."""
    found = _wordings(sentences).intersection(map(wording, corpus))
    return sum(bool(_wordings([sentence]) & found) for sentence in sentences)


class Exclusion:
    """The sentences and films of some test sets, which are to be removed from training data."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        items = list(passages)
        self.sources = _wordings(text for item in items for text in item.source_context + item.source)
        self.targets = _wordings(text for item in items for text in item.reference_context + item.reference)
        # Challenge items come from thousands of films, so only their own sentences are removed.
        self.films = {film_of(item.origin) for item in items if not item.wrong} - {None}

    def _holds(self, segment: Segment) -> bool:
        return wording(segment[-1]) in self.targets or (len(segment) > 1 and wording(segment[0]) in self.sources)

    def apply(self, documents: Iterable[tuple[str | None, Document]], counts: Counter[str]) -> Iterator[Document]:
        """Remove the test text.

        All subtitle files of a test film are dropped; any other document is split where a sentence is removed.
        """
        for identifier, document in documents:
            if film_of(identifier) in self.films:
                counts["sentences removed with a test film"] += len(document)
                continue
            for is_test_text, segments in groupby(document, self._holds):
                if is_test_text:
                    counts["sentences removed as test text"] += len(list(segments))
                else:
                    yield list(segments)
