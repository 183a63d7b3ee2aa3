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
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.plan.scores import scores_of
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


def test_a_claim_is_computed_from_this_configs_cells(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Freshness, "is_settled", lambda *_: True)  # the scores stand here without their inputs
    plan = Plan(load_config(shipped("demo")))
    for system, right in {"doc_baseline": 80, "bt": 60, "lm_static": 50, "baseline": 30, "lm_on_the_fly": 35}.items():
        store(plan, system, "pronoun_f1", right)
    store(plan, "lm_learned", "pronoun_f1", 99, lineage="of other settings")
    store(plan, "baseline", "contrastive_acc", 30)
    store(plan, "lm_on_the_fly", "contrastive_acc", 60)
    tasks = [Finished(plan).of_task(plan.tasks["demo"])]
    (parallel,), (overstated,) = (findings(CLAIMS[n], tasks) for n in (4, 5))
    assert (parallel.comparison, parallel.difference, parallel.verdict) == (
        "doc_baseline − bt (best of 3 run, of 7)",
        20,
        "inconclusive",
    )
    assert (overstated.difference, overstated.verdict) == (25, "supported")
    assert [finding.verdict for finding in findings(CLAIMS[6], tasks)] == ["not run"] * 2


def test_only_a_reproduction_leads_with_the_claims_and_shows_the_papers_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paper = yaml.safe_load((ROOT / "config.yaml").read_text()) | {"tasks": ["news"], "report": ["table1"]}
    theirs, other = (report_text(Plan(load_config(config))) for config in (paper, shipped("chat")))
    assert theirs.index('id="claims"') < theirs.index('id="tables"') and "paper: 32.7" in theirs
    assert other.index('id="claims"') > other.index('id="tables"') and "paper: " not in other.replace("a paper: ", "")
    assert "Not the paper's data" in other and "Not the paper's data" not in theirs
