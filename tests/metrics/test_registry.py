"""The command line and the workflow know a metric only through its registry record."""

import json
import sys
from types import SimpleNamespace

import pytest

from docfuse.config.validation import load_config
from docfuse.metrics import comet
from docfuse.metrics.base import mean_percent
from docfuse.metrics.registry import METRICS, Metric, metrics_of
from docfuse.metrics.score import Score
from docfuse.testsets.passages import Passage, write_passages
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps import job_text, run_job
from docfuse.workflow.steps.score import ScoreJob
from support import read_tsv


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"en": "A teacher\nYes", "de": "Ein Lehrer\nJa", "out": "Eine Lehrerin\nJa", "flipped": "Eine Lehrerin\nJa"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text + "\n")


@pytest.fixture
def exact_match(monkeypatch):
    def measure(segments):
        return mean_percent([a == b for a, b in zip(segments.hypothesis, segments.references[0], strict=True)], "", {})

    monkeypatch.setitem(sys.modules, "docfuse.metrics.exact", SimpleNamespace(exact_match=measure))
    monkeypatch.setitem(METRICS, "exact_match", Metric("exact match", "exact.exact_match"))


def test_the_command_line_offers_a_new_metric(exact_match, docfuse, capsys):
    _, output, _ = docfuse("score", "--metrics", "exact-match", "--hypothesis", "out", "--reference", "de", "--json")
    assert json.loads(output)["exact-match"]["score"] == 50
    with pytest.raises(SystemExit):
        docfuse("score", "--help")
    assert "exact-match" in "".join(capsys.readouterr().out.split())


def test_a_table_can_show_a_new_metric(exact_match):
    task = {"source_language": "en", "target_language": "de", "testsets": {"test": ["en", "de"]}}
    config = {"experiment": "e", "tasks": ["t"], "task_settings": {"t": task}}
    config["own_systems"] = {"theirs": {"translations": {"t": {"test": "out"}}}}
    config["own_tables"] = {"mine": {"title": "Mine", "rows": ["theirs"], "columns": ["test:exact_match"]}}
    plan = Plan(load_config(config))
    needed = {job.output for job in plan.graph.ancestors(plan.targets["mine"])}
    for output in filter(needed.__contains__, plan.graph.outputs):  # a job is planned after those that it reads from
        run_job(job_text(plan.graph.jobs[output]))
    (line,) = read_tsv(plan.targets["mine"][0].with_suffix(".tsv"))
    assert (line["metric"], line["value"]) == ("exact_match", "50") and "exact_match" in metrics_of("text")


@pytest.mark.parametrize(("metric", "flag"), [("gender-acc", "--flipped"), ("targeted-acc", "--items")])
def test_a_missing_file_is_asked_for_by_its_flag(docfuse, metric, flag):
    status, _, errors = docfuse("score", "--metrics", metric, "--hypothesis", "out", "--reference", "de")
    assert status == 1 and metric in errors and flag in errors


def test_gender_accuracy_gets_the_flipped_references_and_is_shown_with_bleu(docfuse, tmp_path):
    files = ("--hypothesis", "out", "--reference", "de", "--flipped", "flipped")
    scores = json.loads(docfuse("score", "--metrics", "gender-acc", "--json", *files)[1])
    assert list(scores) == ["gender-acc", "bleu"] and scores["gender-acc"]["score"] == 50
    items = [Passage(["A teacher"], ["Ein Lehrer"], wrong=["Eine Lehrerin"]), Passage(["Yes"], ["Ja"], wrong=["Ja"])]
    write_passages(tmp_path / "set", items)
    ScoreJob(output="score", testset="set", translation="out", metric="gender_acc").run()
    assert Score.load(tmp_path / "score").value == 50


@pytest.mark.parametrize(("metric", "source"), [("comet", "Yes"), ("comet_context", "A teacher </s> Yes")])
def test_each_comet_metric_gets_the_chosen_model_and_its_own_samples(docfuse, tmp_path, monkeypatch, metric, source):
    calls = []

    def measure(samples, model, context):
        calls.append((samples[-1]["src"], model, context))
        return mean_percent([1] * len(samples), "", {})

    monkeypatch.setattr(comet, "_measure", measure)
    files = ("--hypothesis", "out", "--reference", "de", "--source", "en")
    docfuse("score", "--metrics", metric, "--comet-model", "mine", *files)
    write_passages(tmp_path / "set", [Passage(["A teacher", "Yes"], ["Ein Lehrer", "Ja"])])
    ScoreJob(output="score", testset="set", translation="out", metric=metric, comet="mine").run()
    assert calls == [(source, "mine", metric == "comet_context")] * 2
