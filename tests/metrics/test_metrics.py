"""Cases worked by hand, and published scores."""

import csv
import json
import math

import pytest

from docfuse.errors import UserError
from docfuse.metrics.base import Segments
from docfuse.metrics.contrastive import contrastive_accuracy
from docfuse.metrics.gender import gender_accuracy
from docfuse.metrics.perplexity import perplexity
from docfuse.metrics.pronouns import formality_f1, pronoun_accuracy, pronoun_f1

# Source, reference, hypothesis; then matches, found and wanted for pronouns and for formality.
WORKED = [
    ("It is broken.", "Er ist kaputt.", "Es ist kaputt.", [0, 1, 1], [0, 0, 0]),
    ("I saw it and it ran.", "Ich sah sie und sie rannte.", "Ich sah sie und rannte.", [1, 1, 2], [0, 0, 0]),
    ("Do you want it?", "Wollen Sie es?", "Willst du es?", [1, 1, 1], [0, 1, 0]),
    ("He left.", "Er ging.", "Er ging.", [0, 0, 0], [0, 0, 0]),
    ("Can you help?", "Können Sie helfen?", "Können Sie helfen?", [0, 0, 0], [1, 1, 1]),
]


def test_pronoun_and_formality_f1():
    source, reference, hypothesis, pronouns, formality = zip(*WORKED, strict=True)
    segments = Segments(hypothesis, [reference], source)
    assert pronoun_f1(segments).statistics.tolist() == list(pronouns)
    assert formality_f1(segments).statistics.tolist() == list(formality)
    assert pronoun_f1(segments).value == pytest.approx(100 * 4 / 7)
    assert formality_f1(segments).value == pytest.approx(100 * 2 / 3)
    assert pronoun_accuracy(segments).value == pytest.approx(100 / 3)


def test_f1_is_undefined_without_pronouns_and_sees_through_clitics():
    assert math.isnan(pronoun_f1(Segments(["Ja."], [["Ja."]], ["Yes."])).value)
    assert pronoun_f1(Segments(["Er kommt."], [["Ich sehe ihn."]], ["It's coming."])).value == 100


@pytest.mark.parametrize(
    ("hypothesis", "right"),
    [
        ("Der Lehrer kam.", True),
        ("Die Lehrerin kam.", False),
        ("", True),
        ("Eine Dozentin kam", True),
        ("Der Lehrer kam in die Schule.", False),
        ('"Lehrerin" kam', False),
        ("„Lehrerin“ kam", True),
        ("Mathe-Lehrerin kam", False),
    ],
)
def test_gender_accuracy(hypothesis, right):
    assert (
        gender_accuracy(Segments([hypothesis], [["Der Lehrer kam."]], flipped=["Die Lehrerin kam."])).value
        == 100 * right
    )


@pytest.mark.parametrize(("language", "right", "lines"), [("de", 1035, 1100), ("it", 1089, 1094)])
def test_copying_the_english_scores_as_the_reference_scorer_says(real_data, language, right, lines):
    def read(kind, suffix):
        path = real_data / "mt-geneval" / f"geneval-context-wikiprofessions-{kind}-test.en_{language}.{suffix}"
        return path.read_text().removesuffix("\n").split("\n")

    copied = [line.split("<sep>")[1] for line in read("2to1", "en")]
    measurement = gender_accuracy(Segments(copied, [read("original", language)], flipped=read("flipped", language)))
    assert measurement.statistics.sum(axis=0).tolist() == [right, lines]


def test_contrastive_ties_are_wrong():
    labels = [{"distance": "1"}, {"distance": "1"}, {"distance": "2"}, {}]
    measurement = contrastive_accuracy([[-1, -2, -3], [-1, -1, -3], [-2, -3, -1], [-1, -2]], labels, "")
    assert (measurement.value, measurement.details["ties"]) == (50, 1)
    assert measurement.details["breakdowns"]["distance"] == {
        "1": {"score": 50, "items": 2},
        "2": {"score": 0, "items": 1},
    }


def test_perplexity_of_a_uniform_model_is_its_size():
    assert perplexity([3 * math.log(1 / 50), 7 * math.log(1 / 50)], [3, 7], "").value == pytest.approx(50)


def test_a_short_hypothesis_is_an_error():
    with pytest.raises(UserError, match="1 translations for 2 lines"):
        Segments(["a"], [["a", "b"]])


def test_the_official_wmt22_scores(real_data, docfuse):
    folder = real_data / "wmt22-systems"
    with (folder / "scores" / "automatic-scores.tsv").open() as stream:
        rows = [row for row in csv.DictReader(stream, delimiter="\t") if row["pair"] == "en-de"]
    official = {(row["system"], row["metric"]): float(row["score"]) for row in rows}
    first, second = (("--reference", folder / f"txt/references/generaltest2022.en-de.ref.{name}.de") for name in "AB")
    outputs = sorted((folder / "txt" / "system-outputs").iterdir())
    assert len(outputs) == 9
    for path in outputs:
        name = path.name.split(".")[-2]
        one = json.loads(docfuse("score", "--json", "--hypothesis", path, *first)[1])
        both = json.loads(docfuse("score", "--json", "--metrics", "bleu", "--hypothesis", path, *first, *second)[1])
        found = [one["bleu"]["score"], one["chrf"]["score"], both["bleu"]["score"]]
        assert found == pytest.approx([official[name, key] for key in ("bleu-A", "chrf-A", "bleu-all")], abs=1e-6)
