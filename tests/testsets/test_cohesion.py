"""The planted corpus of repeated words and distant cues."""

import json
from collections import Counter, defaultdict

import pytest

from docfuse.corpus.planted.generator import Planted, generate
from docfuse.corpus.planted.scenes import words

SIZES = Planted(cohesion=120, parallel=600)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    generate(SIZES, folder := tmp_path_factory.mktemp("cohesion"))
    return folder


def items(corpus, name):
    return [json.loads(line) for line in (corpus / f"{name}.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("name", ["lexical", "far"])
def test_no_model_without_context_can_beat_chance(corpus, name):
    answers = defaultdict(Counter)
    for item in items(corpus, name):
        answers[item["source"]].update(dict.fromkeys(item["wrong"], 0) | {item["reference"]: 1})
    assert all(len(set(counts.values())) == 1 for counts in answers.values()) and len(items(corpus, name)) == 120


def test_only_an_earlier_translation_tells_the_word(corpus):
    for item in items(corpus, "lexical"):
        right, wrong = (text.split()[-1] for text in (item["reference"], *item["wrong"]))
        ends = [text.split()[-1] for text in item["reference_context"]]
        assert ends.count(right) == 1 and wrong not in ends and item["reference"] not in item["reference_context"]


def test_a_far_pronouns_only_noun_lies_beyond_the_usual_context(corpus):
    pronouns = {german: pronoun for pronoun, nouns in words().nouns.items() for _, german in nouns}
    for item in items(corpus, "far"):
        earlier = enumerate(reversed(item["reference_context"]), 1)
        ((back, noun),) = [(back, word) for back, text in earlier for word in text[:-1].split() if word in pronouns]
        assert back >= 3 and pronouns[noun] in item["reference"].lower().split()


def test_no_training_document_holds_an_items_cue_with_its_sentence(corpus):
    documents = [set(text.splitlines()) for text in (corpus / "parallel.de").read_text().split("\n\n")]
    for item in items(corpus, "lexical") + items(corpus, "far"):
        scene = {item["reference"], item["reference_context"][-item["labels"]["distance"]]}
        assert not any(scene <= document for document in documents)


def test_the_files_and_sizes_are_those_that_planning_expects(corpus):
    assert sorted(path.name for path in corpus.iterdir()) == sorted(SIZES.files)
    text = (corpus / "parallel.de").read_text()
    counted = text.count("\n\n"), len(list(filter(None, text.splitlines()))), len(text.split())
    assert SIZES.size_of("parallel.de") == pytest.approx(counted, rel=0.05)
