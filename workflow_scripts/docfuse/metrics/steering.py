"""Whether a translation has the form of address and the terms that were asked for."""

import re
from dataclasses import replace

from docfuse.metrics.base import Measurement, Segments, share

_WORD = re.compile(r"(?P<start>(?:^|[.!?:…\"„“«»–—])\W*)?(?P<word>\w+)")


def matched_accuracy(segments: Segments) -> Measurement:
    """CoCoA-MT's measure: of the lines that match the marked phrases of only one reference, those of the wanted one.

    As in the official scorer, a phrase matches if all its words are among the line's, which are cut only at spaces.
    """
    counts = []
    for line, item in zip(segments.hypothesis, segments.items or [], strict=True):
        words = set(line.split(" "))
        wanted, other = (any(words.issuperset(p.split(" ")) for p in own) for own in (item.expected, item.forbidden))
        counts.append((wanted and not other, wanted != other))
    return share(counts, "cocoa-mt|matched", {"lines_matched": sum(matched for _, matched in counts)})


def term_use(segments: Segments) -> Measurement:
    """The share of the items' target terms that their translations hold letter for letter, in either case.

    A term may take an ending or be part of a compound, but one that changes its own letters does not count.
    """
    counts = [
        (sum(term.lower() in line.lower() for term in item.terms.values()), len(item.terms))
        for line, item in zip(segments.hypothesis, segments.items or [], strict=True)
    ]
    return share(counts, "terms|substring|case:lower", {"terms": sum(terms for _, terms in counts)})


def mixed_address(segments: Segments) -> Measurement:
    """The share of documents with words of both forms of address.

    A word whose capital shows its form, such as *Sie*, counts at a sentence's start only if the source has no rival.
    """
    assert segments.words.formality
    classes, counts = segments.words.formality.classes, [(False, False)] * len(segments.hypothesis)
    shown: list[set[str]] = []
    for source, text, _ in segments.triples():
        around = {found["word"] for found in _WORD.finditer(source.lower())}
        is_addressed = not around.isdisjoint(segments.words.formality.triggers)
        shown.append(
            {
                name
                for found in _WORD.finditer(text)
                for name, own in classes.items()
                if (found["word"] if own.cased else found["word"].lower()) in own.forms
                and (not own.cased or found["start"] is None or (is_addressed and around.isdisjoint(own.unless)))
            }
        )
    for span in segments.spans():
        counts[span.start] = (len(set().union(*shown[span.start : span.stop])) > 1, True)
    details = {"documents": len(segments.spans()), "mixed": sum(mixed for mixed, _ in counts)}
    return replace(share(counts, segments.signed("mixed", "formality"), details), needs_whole_documents=True)
