"""`docfuse score` with several hypotheses or no reference, and `docfuse init` with an existing LM."""

import json
import random

import pytest
import sacrebleu
import yaml
from sacrebleu.significance import PairedTest

from docfuse.config.validation import load_config
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps.train import TrainJob


@pytest.fixture
def texts(planted, tmp_path):
    """The references; two systems that drop words equally often; and one that drops far more."""
    references, rng = (planted / "test.de").read_text().splitlines(), random.Random(0)

    def dropping(share):
        return [line and " ".join([*(w for w in line.split() if rng.random() > share), "so"]) for line in references]

    found = {"reference": references, "a": dropping(0.1), "b": dropping(0.1), "poor": dropping(0.4)}
    for name, lines in found.items():
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
    return {name: list(filter(None, lines)) for name, lines in found.items()}


def test_several_hypotheses_are_tested_against_the_first(docfuse, texts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, score = ["a", "b", "poor", "a"], ("score", "--reference", "reference", "--metrics", "bleu")
    result = json.loads(docfuse(*score, "--json", "--hypothesis", "a", "--hypothesis", *names[1:])[1])
    assert [each["hypothesis"] for each in result["systems"]] == names and result["baseline"] == "a"
    a, b, poor, again = (each["scores"]["bleu"] for each in result["systems"])
    assert a == json.loads(docfuse(*score, "--json", "--hypothesis", "a")[1])["bleu"]
    assert (again["difference"], again["p_value"]) == (0, 1)

    systems = [(name, texts[name]) for name in names[:3]]
    theirs = PairedTest(systems, {"BLEU": sacrebleu.BLEU()}, [texts["reference"]], "ar", 1000)()[1]["BLEU"]
    assert [each["score"] for each in (a, b, poor)] == pytest.approx([each.score for each in theirs])
    assert b["p_value"] == pytest.approx(theirs[1].p_value, abs=0.15) and b["p_value"] > 0.05 > poor["p_value"]

    row = docfuse(*score, "--hypothesis", "a", "poor")[1].splitlines()[3].split()
    assert row[:3] + row[-2:] == ["bleu", "poor", f"{poor['score']:.2f}", f"{poor['difference']:.2f}", "0.001"]


def test_a_comparison_shows_what_has_no_test(docfuse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("Das Haus ist sehr alt.\nDas Haus ist sehr klein.\n")
    files = ("--hypothesis", "a", "a", "--reference", "a", "--source", "a")
    rows = docfuse("score", "--metrics", "document-bleu,pronoun-f1,lc", *files)[1].splitlines()
    assert [row.split()[2:] for row in rows[3:8:2]] == [["100.00", "+0.00"], ["undefined"], ["not", "applicable"]]


def test_a_hypothesis_with_its_blank_line_elsewhere_is_refused(docfuse, tmp_path):
    (tmp_path / "a").write_text("A\nB\n\nC\n")
    (tmp_path / "b").write_text("A\n\nB\nC\n")
    assert "first at line 2" in docfuse("score", "--hypothesis", tmp_path / "a", "--reference", tmp_path / "b")[2]


@pytest.mark.parametrize("metric", ["rc", "consistency"])
def test_a_metric_that_reads_no_reference_asks_for_none(docfuse, tmp_path, monkeypatch, metric):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("docfuse.cli.score.align", lambda pairs: [[(0, 0), (1, 1)] for _ in pairs])
    (tmp_path / "en").write_text("house tree\nhouse tree\n\nhouse garden\n")
    (tmp_path / "de").write_text("Haus Baum\nHaus Strauch\n\nHaus Garten\n")
    source = ("--source", "en") if metric == "consistency" else ()
    found = json.loads(docfuse("score", "--metrics", metric, "--hypothesis", "de", *source, "--json")[1])
    assert found[metric]["score"] == pytest.approx({"rc": 100 / 6, "consistency": 50}[metric])
    assert "bleu needs a reference" in docfuse("score", "--metrics", f"{metric},bleu", "--hypothesis", "de")[2]


@pytest.mark.parametrize(
    ("tm", "lm", "data", "trained"),
    [
        ("tm", "lm", "test", set()),
        ("a/tm", "a/lm", "test", set()),
        ("tm", "a/lm", "test valid", set()),
        ("", "lm", "parallel", {"tm", "ilm"}),
        ("", "a/lm", "parallel", {"tm", "ilm"}),
    ],
)
def test_init_with_an_existing_lm_trains_none_and_fills_its_table(docfuse, planted, models, tm, lm, data, trained):
    arguments = []
    for name in data.split():
        arguments += [f"--{name}"] * (name != "parallel") + [planted / f"{name}.en", planted / f"{name}.de"]
    arguments += ["--lm", models.get(lm, lm), *(["--tm", models.get(tm, tm)] if tm else [])]
    status, text, error = docfuse("init", *arguments, "--languages", "en", "de")
    assert status == 0, error
    plan = Plan(load_config(yaml.safe_load(text)))
    files = plan.targets[plan.reported[0]]
    assert {job.output.name for job in plan.graph.ancestors(files) if isinstance(job, TrainJob)} == trained
    assert [bool(row[0].scores) for row in plan.graph.jobs[files[0]].rows] == [True, True]


def test_init_refuses_what_is_no_lm(docfuse, planted, models):
    arguments = (
        "init",
        "--languages",
        "en",
        "de",
        "--test",
        planted / "test.en",
        planted / "test.de",
        "--tm",
        models["tm"],
    )
    assert "name a language model" in docfuse(*arguments, "--lm", models["tm"])[2]
    assert "--lm /no/where is no model" in docfuse(*arguments, "--lm", "/no/where")[2]
