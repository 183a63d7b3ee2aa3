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
    """Return a function that gives a lower-case word's stem, or None if it is not a content word."""
    try:
        listed = (segments.words.stop_words or {}).get(language) or stop_words.get_stop_words(primary(language))
    except stop_words.StopWordError:
        raise UserError(
            f"no stop words are known for '{language}'; list them in the word lists' `stop_words`"
        ) from None
    stops, stem = {part for word in listed for part in words_of(word.lower())}, str
    with suppress(KeyError):  # without a stemmer, each inflected form counts as a different word
        stem = snowballstemmer.stemmer((english_name(language) or "").lower()).stemWord
    return cache(lambda word: stem(word) if word.isalpha() and word not in stops else None)


def _devices(segments: Segments, thesaurus: list[list[str]], signature: str) -> Measurement:
    """The percentage of content words that are cohesion devices: they, or a related word, came earlier in the text."""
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
    """How often a source content word is translated the same way in two sentences of a document.

    The score is the percentage of such pairs of uses whose aligned target words have the same stems.
    """
    source_stem, target_stem = (_content_stems(segments, language) for language in segments.languages)
    sentences, counts = list(renderings(segments, lambda word: source_stem(word) is not None)), []
    for span in segments.spans():
        earlier: dict[str | None, Counter[frozenset]] = defaultdict(Counter)
        for line in span:
            uses = [(source_stem(w), frozenset(filter(None, map(target_stem, h.words)))) for w, h, _ in sentences[line]]
            # A use that is aligned to no content word matches no other use.
            alike = sum(earlier[term][stems] for term, stems in uses if stems)
            counts.append((alike, sum(earlier[term].total() for term, _ in uses)))
            for term, stems in uses:
                earlier[term][stems] += 1
    signature = segments.signed("consistency|eflomal|snowball", "stop_words")
    return share(counts, signature, {"pairs": sum(pairs for _, pairs in counts)})
