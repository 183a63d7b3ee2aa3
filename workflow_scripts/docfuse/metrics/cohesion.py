"""Lexical cohesion (Wong & Kit 2012), and the consistency of repeated terms. Neither reads the reference."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import snowballstemmer
import stop_words

from docfuse.corpus.languages import english_name, primary
from docfuse.errors import UserError
from docfuse.metrics.aligned import renderings
from docfuse.metrics.base import Measurement, Segments, share
from docfuse.testsets.word_lists import words_of


def _content_stems(segments: Segments, language: str) -> Callable[[str], str | None]:
    """From a word in lower case to its stem, or to None if it is no content word."""
    try:
        listed = (segments.words.stop_words or {}).get(language) or stop_words.get_stop_words(primary(language))
    except stop_words.StopWordError:
        raise UserError(
            f"no stop words are known for '{language}'; list them in the word lists' `stop_words`"
        ) from None
    stops, stem = {part for word in listed for part in words_of(word.lower())}, str
    with suppress(KeyError):  # without a stemmer, each form is a word of its own
        stem = snowballstemmer.stemmer((english_name(language) or "").lower()).stemWord
    return cache(lambda word: stem(word) if word.isalpha() and word not in stops else None)


def _devices(segments: Segments, thesaurus: list[list[str]], signature: str) -> Measurement:
    """A content word is a device if it, or a related one, came earlier in its document."""
    stem, related = _content_stems(segments, segments.languages[1]), defaultdict[str | None, set[str | None]](set)
    for group in thesaurus:
        for word in group:
            related[stem(word)].update(map(stem, group))
    counts = []
    for span in segments.spans():
        seen: set[str | None] = set()
        for line in span:
            stems, devices = list(filter(None, map(stem, words_of(segments.hypothesis[line].lower())))), 0
            for each in stems:
                devices += each in seen or not seen.isdisjoint(related[each])
                seen.add(each)
            counts.append((devices, len(stems)))
    return share(counts, signature, {"content_words": sum(words for _, words in counts)})


def repetition(segments: Segments) -> Measurement:
    return _devices(segments, [], segments.signed("rc|snowball", "stop_words"))


def lexical_cohesion(segments: Segments) -> Measurement:
    return _devices(segments, segments.words.thesaurus or [], segments.signed("lc|snowball", "thesaurus"))


def consistency(segments: Segments) -> Measurement:
    """Of the pairs of a source content word's uses in two sentences of a document, those translated alike."""
    source_stem, target_stem = (_content_stems(segments, language) for language in segments.languages)
    sentences, counts = list(renderings(segments, lambda word: source_stem(word) is not None)), []
    for span in segments.spans():
        earlier: dict[str | None, Counter[frozenset]] = defaultdict(Counter)
        for line in span:
            uses = [(source_stem(w), frozenset(filter(None, map(target_stem, h.words)))) for w, h, _ in sentences[line]]
            # A use that has no translation is alike with none.
            alike = sum(earlier[term][stems] for term, stems in uses if stems)
            counts.append((alike, sum(earlier[term].total() for term, _ in uses)))
            for term, stems in uses:
                earlier[term][stems] += 1
    return share(
        counts, segments.signed("consistency|eflomal|snowball", "stop_words"), {"pairs": sum(n for _, n in counts)}
    )
