"""MT-GenEval's gender accuracy (Currey et al. 2022).

A line is right if it has no word that occurs only in the reference for the other gender. An empty or unrelated line is
therefore right too, so the score must be read together with BLEU.
"""

import string

from docfuse.metrics.base import Measurement, Segments, mean_percent

_PUNCTUATION = str.maketrans(string.punctuation, " " * len(string.punctuation))


def _words(text: str) -> set[str]:
    return set(text.lower().translate(_PUNCTUATION).split())


def gender_accuracy(segments: Segments) -> Measurement:
    right, evidence = [], 0
    for lines in zip(segments.hypothesis, segments.references[0], segments.required("flipped"), strict=True):
        hypothesis, reference, flipped = map(_words, lines)
        right.append(hypothesis.isdisjoint(flipped - reference))
        evidence += not hypothesis.isdisjoint(reference - flipped)
    details = {"percent_with_a_correct_form": 100 * evidence / len(right)}
    return mean_percent(right, "mt-geneval|contextual", details)
