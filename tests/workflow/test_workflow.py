"""What a user sees of a run, and what an edit reruns."""

import os
import re
from contextlib import contextmanager

import pytest

from docfuse.corpus.documents import load_documents
from docfuse.models.manifest import read_manifest
from support import ROOT, planned, read_tsv, snakemake

MODEL_RULES = {"train", "train_mini_attention", "binarise", "back_translate"}


@contextmanager
def edited(path, text):
    old, status = path.read_bytes(), path.stat()
    path.write_text(text)
    yield
    path.write_bytes(old)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_run_shows_progress_and_leaves_its_results(experiment):
    assert re.search(r"models/tm: update \d+/\d+, validation perplexity", experiment.output)
    html = (experiment.results / "report.html").read_text()
    assert all(part in html for part in ("Synthetic data", "It&#39;s $(a) {control}", "Figure 1", "nrefs:1"))
    rows = [row for row in read_tsv(experiment.results / "scores.tsv") if row["parallel"] != "doc"]
    scores = {(row["system"], row["testset"], row["metric"]): row for row in rows}
    first, renamed = (scores[name, "test", "bleu"] for name in ("lm_static", "lm_static_ilm_separate"))
    assert {key for key in first if first[key] != renamed[key]} == {"system", "id", "label"}
    assert float(scores["lm_on_the_fly", "pronouns", "pronoun_f1"]["p_value"]) < 0.01
    assert float(scores["lm_static", "valid", "preparation_minutes"]["value"]) > 0
    assert scores["lm_on_the_fly", "valid", "preparation_minutes"]["value"] == "0"
    assert 1 < float(scores["sentence_lm_on_mono", "test", "perplexity"]["value"]) < 50
    assert [scores[name, "-", "lambda"]["value"] for name in ("baseline", "lm_static_restricted")] == ["0", "0.5"]
    assert 0.3 < float(scores["lm_learned_agnostic_valid", "-", "lambda"]["value"]) < 2
    german = (experiment.results / "demo/planted/parallel.de").read_text()
    assert int(scores["corpus_parallel", "train", "words"]["value"]) == len(german.split())


def test_back_translation_keeps_documents_and_lengthens_training(experiment):
    task, corpora = experiment.results / "demo", experiment.results / "scratch/demo/corpora"
    mono, synthetic = (list(load_documents(folder / "mono.tsv")) for folder in (corpora, task / "synthetic"))
    assert [[(german,) for _, german in document] for document in synthetic[:-1]] == mono[: len(synthetic) - 1]
    assert not any(document in mono for document in load_documents(corpora / "held_out.tsv"))
    base, longer = (
        read_manifest(task / "models" / name).training.curve[-1].updates for name in ("tm", "tm_bt_sentences")
    )
    assert longer == pytest.approx(2 * base, rel=0.05)


@pytest.mark.parametrize("system", ["lm_static", "lm_learned", "unsure"])
def test_the_command_line_translates_with_the_stored_models_and_scales(experiment, docfuse, system):
    task = experiment.results / "demo"
    models = [part for role in ("tm", "lm", "ilm") for part in (f"--{role}", task / "models" / role)]
    (source := experiment.folder / "items.en").write_text(
        "Here is my lamp.\nIt is very old.\n\nWhere is the hat?\nIt is very old.\n"
    )
    _, output, _ = docfuse("translate", *models, "--scales", task / "scales" / system, "--input", source)
    assert output == "Hier ist meine Lampe.\nSie ist sehr alt.\n\nWo ist der Hut?\nEr ist sehr alt.\n"


def test_a_second_run_does_nothing_and_the_plan_says_so(experiment, docfuse, monkeypatch):
    assert "Nothing to be done" in experiment.run()
    monkeypatch.chdir(experiment.folder)
    screen = docfuse("plan", "--configfile", "config.yaml")[1]
    assert re.search(r"total +(\d+) of \1 +0 +0 +0 +0 +0\n", screen) and "Subset" not in screen
    assert re.search(r"To train +nothing\nTrained +demo: backward, doc_repair, ilm,", screen)


def test_another_beam_retrains_nothing(experiment):
    rules = {rule for rule, _ in planned(experiment.run("-n", decoding={"beam": 2}))}
    assert "decode" in rules and not rules & MODEL_RULES


def test_another_seed_reruns_nothing_finished(experiment):
    outputs = [output for rule, output in planned(experiment.run("-n", seeds={"ilm": [1, 2]})) if "write" not in rule]
    assert "results/demo/demo/models/ilm.ilm2" in outputs
    assert all(".ilm2" in output for output in outputs)


def test_editing_a_users_rule_reruns_only_its_system(experiment):
    rule = experiment.folder / "rule.py"
    with edited(rule, rule.read_text() + "# edited\n"):
        outputs = [output for rule, output in planned(experiment.run("-n")) if "write" not in rule]
    assert "results/demo/demo/scales/unsure" in outputs
    assert all("/unsure" in output for output in outputs)


def test_outside_translations_get_a_row_and_stale_scores_leave_the_list(experiment):
    own = {"oracle": {"translations": {"demo": {"test": "results/demo/demo/planted/test.de"}}}}
    table = {"title": "Outside", "rows": ["oracle"], "columns": ["test:bleu", "valid:bleu"]}
    before = (experiment.results / "scores.tsv").read_bytes()
    experiment.run("outside", own_systems=own, own_tables={"outside": table}, report=None, decoding={"beam": 2})
    listed = {(row["system"], row["metric"]) for row in read_tsv(experiment.results / "scores.tsv")}
    (experiment.results / "scores.tsv").write_bytes(before)
    cells = read_tsv(experiment.results / "tables" / "outside.tsv")
    assert [(cell["value"], cell["note"]) for cell in cells] == [("100", ""), ("", "data not supplied")]
    assert {("oracle", "bleu"), ("baseline", "contrastive_acc")} <= listed
    assert ("baseline", "bleu") not in listed


@pytest.mark.slow
def test_a_mistyped_config_stops_before_any_job_with_one_message(tmp_path):
    arguments = ("--configfile", ROOT / "configs" / "demo.yaml", "--config", "decoding={beam_sise: 4}")
    result = snakemake(tmp_path, *arguments, check=False)
    assert result.returncode and "did you mean 'beam'" in result.stdout and "Traceback" not in result.stdout
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("config", "count"), [("config.yaml", 13), ("configs/chat.yaml", 10), ("configs/pretrained.yaml", 3)]
)
@pytest.mark.slow
def test_the_shipped_configs_plan_every_table_and_docfuse_plan_counts_the_same_jobs(
    tmp_path, monkeypatch, docfuse, config, count
):
    jobs = planned(snakemake(tmp_path, "-n", "--configfile", ROOT / config).stdout)
    assert len({output for rule, output in jobs if rule == "write_table"}) == count
    monkeypatch.chdir(tmp_path)
    trainings = sum(rule.startswith("train") for rule, _ in jobs)
    assert re.search(rf"total +0 of {len(jobs):,} +{trainings} ", docfuse("plan", "--configfile", ROOT / config)[1])
