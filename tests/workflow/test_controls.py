"""Positive and negative controls on the planted corpus, through the real workflow."""

import json
import random
import re

import pytest

from support import read_tsv


def values(experiment, table):
    rows = read_tsv(experiment.results / "tables" / f"{table}.tsv")
    return {(row["system"], row["testset"], row["metric"]): float(row["value"]) for row in rows}


def test_every_document_aware_method_finds_the_planted_pronouns(experiment):
    scores = values(experiment, "control")
    for system in experiment.aware:
        assert scores[system, "pronouns", "contrastive_acc"] >= 90, system
        assert scores[system, "pronouns", "pronoun_f1"] >= scores["baseline", "pronouns", "pronoun_f1"] + 30, system
        assert scores[system, "pronouns", "bleu"] >= scores["baseline", "pronouns", "bleu"], system


def test_systems_without_context_stay_at_chance(experiment):
    for system in experiment.unaware:
        assert values(experiment, "control")[system, "pronouns", "contrastive_acc"] == pytest.approx(100 / 3, abs=5)


def test_fusion_generates_the_right_pronoun_only_with_the_true_context(experiment):
    scores = values(experiment, "planted")
    assert scores["baseline", "pronouns", "pronoun_acc"] == pytest.approx(100 / 3, abs=5)
    for system in ("lm_static", "lm_on_the_fly"):
        assert scores[system, "pronouns", "pronoun_acc"] >= 90
        assert scores[system, "shuffled", "pronoun_acc"] == pytest.approx(100 / 3, abs=8)
        assert scores[system, "test", "bleu"] >= scores["baseline", "test", "bleu"]


@pytest.mark.parametrize("system", ["noisy_channel", "doc_repair"])
def test_a_rival_gains_only_with_the_true_context(experiment, system):
    scores = values(experiment, "planted")
    assert scores[system, "pronouns", "pronoun_acc"] >= 70
    assert scores[system, "shuffled", "pronoun_acc"] == pytest.approx(100 / 3, abs=10)


def test_the_surveys_measures_see_what_context_brings(experiment):
    scores = values(experiment, "survey")
    assert scores["lm_on_the_fly", "test", "apt"] > scores["baseline", "test", "apt"] + 20
    assert scores["baseline", "pronouns+true", "context_gain"] == 0
    assert scores["lm_on_the_fly", "pronouns+true", "context_gain"] > 0.5
    assert scores["lm_on_the_fly", "pronouns+none", "pronoun_f1"] == pytest.approx(100 / 3, abs=5)


def test_subtracting_the_internal_lm_removes_a_planted_bias(experiment, docfuse):
    """The parallel data says 'es' for nearly every 'it'; the document LM, an existing model, is unbiased."""
    planted, rng = experiment.results / "demo" / "planted", random.Random(1)

    def neuter(match):
        return match[0] if rng.random() < 0.04 else "Es" if match[0].istitle() else "es"

    pronoun = r"(?m)^(Er|Sie)\b|\b(er|sie)\b"
    (experiment.folder / "biased.de").write_text(re.sub(pronoun, neuter, (planted / "parallel.de").read_text()))
    task = experiment.config["task_settings"]["demo"] | {"models": {"lm": "results/demo/demo/models/lm"}}
    task["parallel"] = [{"files": {"source": {"generated": "parallel.en"}, "target": "biased.de"}}]
    # The rare pronouns' probabilities must cancel, so both models are trained more thoroughly than the demo's.
    recipes = {"tm": task["recipes"]["tm"] | {"layers": 2, "updates": 800}, "ilm": {"updates": 500}}
    task["recipes"] = task["recipes"] | recipes
    models = experiment.folder / "results" / "biased" / "demo" / "models"
    targets = [(models / name).relative_to(experiment.folder) for name in ("tm", "ilm")]
    experiment.run(*targets, experiment="biased", task_settings={"demo": task})

    def accuracy(scales):
        system = ("--tm", models / "tm", "--lm", experiment.results / "demo/models/lm", "--ilm", models / "ilm")
        result = json.loads(docfuse("contrast", planted / "pronouns", *system, "--scales", scales, "--json")[1])
        return {name: group["score"] for name, group in result["contrastive-acc"]["breakdowns"]["pronoun"].items()}

    assert accuracy("1,0,0") == {"it:er": 0, "it:es": 100, "it:sie": 0}
    biased, neutralised = accuracy("1,1,0"), accuracy("1,1,1")
    assert biased["it:es"] == 100 and (biased["it:er"] + biased["it:sie"]) / 2 < 70
    assert min(neutralised.values()) >= 90
