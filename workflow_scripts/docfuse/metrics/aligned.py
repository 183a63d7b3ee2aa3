"""What pronouns and connectives became, by word alignment: APT, AutoPRF and ACT (survey 4.1.1 and 4.5)."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from docfuse.metrics.alignment import tokens
from docfuse.metrics.base import Measurement, Segments, f1, share

_CASES = ("identical", "equivalent", "different", "not_in_hypothesis", "not_in_reference", "in_neither")


class Rendering(NamedTuple):
    """A source word in one translation."""

    sentence: list[str]
    places: list[int]
    share: float
    """How far through its sentence the source word stands."""

    @property
    def words(self) -> list[str]:
        return [self.sentence[place] for place in self.places]


def renderings(segments: Segments, wanted: Callable[[str], bool]) -> Iterator[list[tuple[str, Rendering, Rendering]]]:
    """For each sentence its wanted source words, each in the hypothesis and in the reference."""
    assert segments.hypothesis_links is not None and segments.reference_links is not None
    texts = zip(segments.required("source"), segments.hypothesis, segments.references[0], strict=True)
    for lines, *both in zip(texts, segments.hypothesis_links, segments.reference_links, strict=True):
        source, *targets = map(tokens, lines)
        found = []
        for place, word in enumerate(source):
            if wanted(word):
                hypothesis, reference = (
                    Rendering(target, [j for i, j in links if i == place], place / len(source))
                    for target, links in zip(targets, both, strict=True)
                )
                found.append((word, hypothesis, reference))
        yield found


def _case(hypothesis: set[str], reference: set[str], equivalent: Collection[Sequence[str]]) -> str:
    if not (hypothesis and reference):
        return _CASES[3 if reference else 4 if hypothesis else 5]
    is_alike = any(hypothesis.intersection(group) and reference.intersection(group) for group in equivalent)
    return _CASES[0 if hypothesis & reference else 1 if is_alike else 2]


def _weighted(cases: list[list[str]], weight: float, signature: str) -> Measurement:
    """Identical translations count 1, equivalent ones `weight`, and the other four cases nothing."""
    counts = [(own.count("identical") + weight * own.count("equivalent"), len(own)) for own in cases]
    return share(counts, signature, {name: sum(own.count(name) for own in cases) for name in _CASES})


def apt(segments: Segments) -> Measurement:
    """Accuracy of pronoun translation (Miculicich Werlen & Popescu-Belis 2017)."""
    lists = segments.words.aligned_pronouns
    assert lists

    def pronouns(found: Rendering, other: str) -> set[str]:
        """All other words are one, which does not match itself."""
        return set(found.words).intersection(lists.target) or ({other} if found.places else set())

    cases = [
        [
            _case(pronouns(hypothesis, "<h>"), pronouns(reference, "<r>"), lists.equivalent)
            for _, hypothesis, reference in own
        ]
        for own in renderings(segments, lists.source.__contains__)
    ]
    return _weighted(cases, 0.5, segments.signed("apt|eflomal", "aligned_pronouns"))


def auto_prf(segments: Segments) -> Measurement:
    """The F-score of Hardmeier & Federico (2010), over the words aligned to each source pronoun."""
    assert segments.words.aligned_pronouns
    rows = []
    for own in renderings(segments, segments.words.aligned_pronouns.source.__contains__):
        bags = [(Counter(hypothesis.words), Counter(reference.words)) for _, hypothesis, reference in own]
        rows.append(
            (sum((h & r).total() for h, r in bags), sum(h.total() for h, _ in bags), sum(r.total() for _, r in bags))
        )
    return f1(rows, segments.signed("autoprf|eflomal", "aligned_pronouns"))


def act(segments: Segments) -> Measurement:
    """Accuracy of connective translation (Hajlaoui & Popescu-Belis 2013): their automatic score ACTa."""
    lists = segments.words.connectives
    assert lists
    known = {word for words in lists.senses.values() for word in words}

    def connective(found: Rendering) -> set[str]:
        """Among the sentence's connectives the aligned one, or else the nearest."""
        places = [place for place, word in enumerate(found.sentence) if word in known]
        places.sort(key=lambda place: (place not in found.places, abs(place / len(found.sentence) - found.share)))
        return {found.sentence[place] for place in places[:1]}

    cases = [
        [
            _case(connective(hypothesis), connective(reference), lists.senses.values())
            for _, hypothesis, reference in own
        ]
        for own in renderings(segments, lists.source.__contains__)
    ]
    return _weighted(cases, 1, segments.signed("act|eflomal", "connectives"))
