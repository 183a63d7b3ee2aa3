"""APT, AutoPRF and ACT: metrics that use word alignments to find how pronouns and connectives were translated.

They are described in sections 4.1.1 and 4.5 of the survey by Abdul Rauf & Yvon (2020).
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from docfuse.metrics.alignment import tokens
from docfuse.metrics.base import Measurement, Segments, f1, share

_CASES = ("identical", "equivalent", "different", "not_in_hypothesis", "not_in_reference", "in_neither")


class Rendering(NamedTuple):
    """How one source word was translated: the target sentence, and the positions in it that are aligned to the word."""

    sentence: list[str]
    places: list[int]
    position: float
    """The position of the source word in its sentence, from 0 to 1."""

    @property
    def words(self) -> list[str]:
        return [self.sentence[place] for place in self.places]


def renderings(segments: Segments, wanted: Callable[[str], bool]) -> Iterator[list[tuple[str, Rendering, Rendering]]]:
    """For each sentence, list its wanted source words with their renderings in the hypothesis and the reference."""
    assert segments.hypothesis_links is not None and segments.reference_links is not None
    for lines, *both in zip(segments.triples(), segments.hypothesis_links, segments.reference_links, strict=True):
        source, *targets = map(tokens, lines)
        places = [place for place, word in enumerate(source) if wanted(word)]
        hypothesis, reference = (
            [Rendering(target, [j for i, j in links if i == place], place / len(source)) for place in places]
            for target, links in zip(targets, both, strict=True)
        )
        yield list(zip((source[place] for place in places), hypothesis, reference, strict=True))


def _case(hypothesis: set[str], reference: set[str], equivalent: Collection[Sequence[str]]) -> str:
    if not (hypothesis and reference):
        return "not_in_hypothesis" if reference else "not_in_reference" if hypothesis else "in_neither"
    is_alike = any(hypothesis.intersection(group) and reference.intersection(group) for group in equivalent)
    return "identical" if hypothesis & reference else "equivalent" if is_alike else "different"


def _accuracy(cases: list[list[str]], weight: float, signature: str) -> Measurement:
    """An identical translation counts 1, an equivalent one counts `weight`, and the other four cases count 0."""
    counts = [(own.count("identical") + weight * own.count("equivalent"), len(own)) for own in cases]
    return share(counts, signature, {name: sum(own.count(name) for own in cases) for name in _CASES})


def apt(segments: Segments) -> Measurement:
    """Accuracy of pronoun translation (Miculicich Werlen & Popescu-Belis 2017)."""
    lists = segments.words.aligned_pronouns
    assert lists

    def pronouns(found: Rendering, other: str) -> set[str]:
        """The aligned pronouns. If only other words are aligned, they become `other`, which matches nothing."""
        return set(found.words).intersection(lists.target) or ({other} if found.places else set())

    sentences = renderings(segments, lists.source.__contains__)
    cases = [[_case(pronouns(h, "<h>"), pronouns(r, "<r>"), lists.equivalent) for _, h, r in own] for own in sentences]
    return _accuracy(cases, 0.5, segments.signed("apt|eflomal", "aligned_pronouns"))


def auto_prf(segments: Segments) -> Measurement:
    """The F-score of Hardmeier & Federico (2010), over the words aligned to each source pronoun."""
    assert segments.words.aligned_pronouns
    counts = []
    for own in renderings(segments, segments.words.aligned_pronouns.source.__contains__):
        matches = sum((Counter(h.words) & Counter(r.words)).total() for _, h, r in own)
        counts.append((matches, sum(len(h.words) for _, h, _ in own), sum(len(r.words) for _, _, r in own)))
    return f1(counts, segments.signed("autoprf|eflomal", "aligned_pronouns"))


def act(segments: Segments) -> Measurement:
    """Accuracy of connective translation (Hajlaoui & Popescu-Belis 2013): their automatic score ACTa."""
    lists = segments.words.connectives
    assert lists
    known = {word for words in lists.senses.values() for word in words}

    def connective(found: Rendering) -> set[str]:
        """The connective that is aligned to the source word, or else the one nearest to its position."""
        places = [place for place, word in enumerate(found.sentence) if word in known]
        places.sort(key=lambda place: (place not in found.places, abs(place / len(found.sentence) - found.position)))
        return {found.sentence[place] for place in places[:1]}

    sentences = renderings(segments, lists.source.__contains__)
    cases = [[_case(connective(h), connective(r), lists.senses.values()) for _, h, r in own] for own in sentences]
    return _accuracy(cases, 1, segments.signed("act|eflomal", "connectives"))
