import shutil
from pathlib import Path

import pytest
import yaml

from docfuse.config.validation import load_config
from docfuse.metrics.base import mean_percent
from docfuse.metrics.score import Score
from docfuse.paper.claims import CLAIMS
from docfuse.reporting.claims import findings, verdict_of
from docfuse.workflow.overview.finished import Finished
from docfuse.workflow.overview.report import report_text
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.scores import scores_of
from supplied import supply, supply_tables, take_as_finished
from support import ROOT, shipped


@pytest.mark.parametrize(
    ("low", "high", "gain", "no_worse"),
    [
        (0.5, 2.5, "supported", "supported"),
        (0.1, 1.3, "inconclusive", "supported"),
        (-0.4, 0.4, "contradicted", "supported"),
        (-2.0, 2.0, "inconclusive", "inconclusive"),
        (-3.0, -0.5, "contradicted", "contradicted"),
    ],
)
def test_verdicts_at_a_margin_of_one(low, high, gain, no_worse):
    assert [verdict_of((low + high) / 2, low, high, 1, equals) for equals in (False, True)] == [gain, no_worse]


def store(plan, system, metric, right, lineage=None):
    task = next(iter(plan.tasks.values()))
    (path,) = scores_of(task, system, "pronouns", metric)
    measured = mean_percent([1] * right + [0] * (100 - right), "", {"breakdowns": {}})
    Score.of(measured, range(100), lineage or plan.graph.lineage(path)).save(path)


@pytest.fixture
def plan(tmp_path, monkeypatch):
    take_as_finished(monkeypatch, tmp_path)
    return Plan(load_config(shipped("demo")))


def judged(plan, claim):
    return findings(CLAIMS[claim], [Finished(plan).of_task(plan.tasks["demo"])])


def test_a_claim_is_computed_from_this_configs_cells(plan):
    for system, right in {"doc_baseline": 80, "bt": 60, "lm_static": 50, "baseline": 30, "lm_on_the_fly": 35}.items():
        store(plan, system, "pronoun_f1", right)
    store(plan, "lm_learned", "pronoun_f1", 99, lineage="of other settings")
    store(plan, "baseline", "contrastive_acc", 30)
    store(plan, "lm_on_the_fly", "contrastive_acc", 60)
    (parallel,), (overstated,) = judged(plan, 4), judged(plan, 5)
    assert (parallel.comparison, parallel.difference, parallel.verdict) == (
        "doc_baseline − bt (best of 3 run, of 7)",
        20,
        "inconclusive",
    )
    assert (overstated.difference, overstated.verdict) == (25, "supported")


@pytest.mark.parametrize(
    ("combined", "alone", "verdict"),
    [
        (100, 100, "at ceiling"),
        (99.3, 100, "at ceiling"),
        (90, 100, "contradicted"),  # the ceiling does not explain a loss
        (100, 95, "supported"),
        (60, 60, "contradicted"),
    ],
)
def test_no_gain_is_asked_of_a_system_whose_rival_is_at_the_ceiling(plan, combined, alone, verdict):
    for system, value in {"bt+lm_on_the_fly": combined, "bt": alone}.items():
        supply(plan, *scores_of(plan.tasks["demo"], system, "pronouns", "pronoun_f1"), value)
    finding = judged(plan, 3)[1]
    assert (finding.verdict, finding.scores, finding.remedy) == (verdict, (combined, alone), "")


@pytest.mark.parametrize(("generated", "verdict"), [(99.5, "at ceiling"), (60, "supported")])
def test_two_gains_that_both_end_at_the_ceiling_cannot_differ(plan, generated, verdict):
    for metric, reached in {"contrastive_acc": 100, "pronoun_f1": generated}.items():
        for system, value in {"baseline": 33, "lm_on_the_fly": reached}.items():
            supply(plan, *scores_of(plan.tasks["demo"], system, "pronouns", metric), value)
    assert judged(plan, 5)[0].verdict == verdict


def test_the_target_beside_a_claim_that_has_not_run_gives_it_a_verdict(plan):
    for claim in range(len(CLAIMS)):
        shutil.rmtree("results", ignore_errors=True)
        for finding in judged(plan, claim):
            assert finding.verdict == "not run"
            supply_tables(plan, *finding.remedy.removeprefix("target: ").split())
        assert all(finding.interval and not finding.remedy for finding in judged(plan, claim))


def test_a_claim_that_no_table_covers_names_its_files_and_one_that_cannot_run_says_why(tmp_path, monkeypatch):
    take_as_finished(monkeypatch, tmp_path)
    config = shipped("demo") | {"systems": ["baseline", "bt"]}
    config["task_settings"]["demo"]["models"]["llm"] = {"huggingface": None, "label": "it"}
    plan = Plan(load_config(config))
    files = [Path(name) for name in judged(plan, 3)[0].remedy.split()[1:]]
    assert [plan.job_for(file).output.parent.name for file in files] == ["bt+lm_on_the_fly", "bt"]
    assert judged(plan, 6)[0].remedy == "no access to it"


def test_only_a_reproduction_leads_with_the_claims_and_shows_the_papers_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paper = yaml.safe_load((ROOT / "config.yaml").read_text()) | {"tasks": ["news"], "report": ["table1"]}
    theirs, other = (report_text(Plan(load_config(config))) for config in (paper, shipped("chat")))
    assert theirs.index('id="claims"') < theirs.index('id="tables"') and "paper: 32.7" in theirs
    assert other.index('id="claims"') > other.index('id="tables"') and "paper: " not in other.replace("a paper: ", "")
    assert "Not the paper's data" in other and "Not the paper's data" not in theirs
