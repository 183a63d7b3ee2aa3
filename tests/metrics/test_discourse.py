"""Cases worked on paper. Alignments are given, as the places of a source word and a target word."""

import math

import pytest

from docfuse.metrics.alignment import align, parse_links, symmetrised
from docfuse.metrics.base import Segments
from docfuse.metrics.comet import with_context
from docfuse.metrics.perplexity import context_gain
from docfuse.metrics.registry import METRICS
from docfuse.testsets.passages import Passage
from docfuse.testsets.word_lists import WordLists, load_word_lists
from support import ROOT


def measure(name, rows, **others):
    """A row is source, hypothesis and reference, and then perhaps the links of the last two."""
    source, hypothesis, reference, *links = zip(*rows, strict=True)
    sides = dict(zip(("hypothesis_links", "reference_links"), links, strict=False))
    others |= {side: list(map(parse_links, lines)) for side, lines in sides.items()}
    return METRICS[name].measure(Segments(hypothesis, [reference], source, **others))


PRONOUNS = [
    ("It runs", "Er läuft", "Er läuft", "0-0", "0-0"),  # identical
    ("It runs", "Das läuft", "Es läuft", "0-0", "0-0"),  # equivalent
    ("It runs", "Es läuft", "Sie läuft", "0-0", "0-0"),  # different
    ("It runs", "Läuft", "Es läuft", "1-0", "0-0"),  # not in the hypothesis
    ("It runs", "Es läuft", "Läuft", "0-0", "1-0"),  # not in the reference
    ("It runs", "Läuft", "Läuft", "1-0", "1-0"),  # in neither
    ("It runs", "Alles läuft", "Alles läuft", "0-0", "0-0"),  # two other words, which APT does not match
    ("They run", "Sie alle laufen", "Sie laufen", "0-0 0-1", "0-0"),  # identical, with a word more
    ("He runs", "Er läuft", "Er läuft", "0-0", "0-0"),  # no listed pronoun
]


def test_apt():
    result = measure("apt", PRONOUNS)
    assert result.value == pytest.approx(100 * (2 + 0.5) / 8)
    assert list(result.details.values()) == [2, 1, 2, 1, 1, 1]


def test_auto_prf():
    precision, recall = 3 / 7, 3 / 6
    assert measure("auto_prf", PRONOUNS).value == pytest.approx(200 * precision * recall / (precision + recall))


def test_act():
    rows = [
        ("Since it rains", "Da es regnet", "Da es regnet", "0-0", "0-0"),
        ("Since it rains", "Weil es regnet", "Da es regnet", "0-0", "0-0"),  # the same sense
        ("Since it rains", "Seit es regnet", "Da es regnet", "0-0", "0-0"),  # another
        ("Since it rains", "Es regnet", "Da es regnet", "", "0-0"),
        ("Since it rains", "Aber weil es regnet", "Weil es regnet", "0-1", "0-0"),  # the link decides
        ("We go , since", "Doch wir gehen , weil", "Wir gehen , weil", "", ""),  # the position decides
    ]
    assert measure("act", rows).value == pytest.approx(100 * 4 / 6)


def test_repetition_and_cohesion_stay_within_a_document():
    rows = [("", text, "") for text in ("Der Hund sieht Katzen.", "Die Katze und das Tier.", "Der Hund bellt.")]
    words = WordLists(stop_words={"de": ["der", "die", "das", "und"]}, thesaurus=[["hund", "tier"]])
    assert measure("rc", rows, documents=[1, 1, 2], words=words).value == pytest.approx(100 * 1 / 7)
    assert measure("lc", rows, documents=[1, 1, 2], words=words).value == pytest.approx(100 * 2 / 7)
    assert measure("rc", rows, documents=[1, 1, 1], words=words).value == pytest.approx(100 * 2 / 7)


def test_consistency_counts_pairs_of_uses():
    uses = [("the printer", "der Drucker"), ("the printers", "die Drucker"), ("the printer", "das Gerät")] * 2
    rows = [(source, text, text, "0-0 1-1", "") for source, text in uses[:4]]
    assert measure("consistency", rows, documents=[1, 1, 1, 2]).value == pytest.approx(100 * 1 / 3)
    assert measure("consistency", rows, documents=[1, 1, 1, 1]).value == pytest.approx(100 * 3 / 6)


def test_document_bleu_ignores_where_sentences_end():
    rows = [("", "a b c", "a b"), ("", "d e x", "c d e f")]
    precisions = [5 / 6, 4 / 5, 3 / 4, 2 / 3]
    assert measure("document_bleu", rows, documents=[1, 1]).value == pytest.approx(100 * math.prod(precisions) ** 0.25)


def test_comet_reads_the_references_context_within_the_document():
    samples = with_context(Segments(list("hijkl"), [list("RSTUV")], list("abcde"), documents=[1, 1, 1, 1, 2]))
    assert samples[3] == {"src": "b </s> c </s> d", "mt": "S </s> T </s> k", "ref": "S </s> T </s> U"}
    assert samples[4] == {"src": "e", "mt": "l", "ref": "V"}


def test_context_gain_is_a_mean_over_sentences():
    assert context_gain([-1, -4], [-3, -3]).value == 0.5


def test_targeted_items_match_whole_words():
    items = [Passage([""], [""], expected=["sie"], forbidden=["er"])] * 4
    rows = [("", text, "") for text in ("Sie ist hier.", "Er ist hier.", "Sie und er.", "Sieben.")]
    result = measure("targeted_acc", rows, items=items)
    assert (result.value, result.details["wrong"], result.details["neither"]) == (25, 2, 1)


def test_the_czech_example_tells_ty_from_vy():
    rows = [("I see you.", "Vidím tě.", "Vidím tebe."), ("Is it your dog?", "Je to váš pes?", "Je to tvůj pes?")]
    words = load_word_lists(("en", "cs"), ROOT / "examples/en-cs.json")
    result = measure("formality_f1", rows, languages=("en", "cs"), words=words)
    assert result.value == 50 and not result.signature.endswith("word-lists:1")


def test_the_aligner_finds_the_planted_pronouns(parallel):
    pairs = [segment for document in parallel for segment in document]
    asked = [pair for pair in pairs if pair[0].startswith("It is")]
    assert sum((0, 0) in links for links in align(asked, pairs)) > 0.8 * len(asked) > 10
    assert symmetrised([(0, 0), (1, 1)], [(0, 0), (0, 1), (1, 2)]) == [(0, 0), (1, 2)]
