"""What format version 1 stored must open whole, translate the same, and not be made again.

That release wrote `version1.tar.xz` (by building the table of `stored.yaml`) and `lineages.json` (by planning
`everything.yaml`). Never write either again: a failure here means that users' finished experiments would be rerun.
"""

import json
import pkgutil
import tarfile
from importlib import import_module
from pathlib import Path

import pytest
import yaml

from docfuse.api import Request, Translator, load_system
from docfuse.config.validation import load_config
from docfuse.files import fingerprint
from docfuse.metrics.score import Score
from docfuse.search.settings import BeamSettings
from docfuse.testsets.passages import load_passages
from docfuse.training.recipes import Recipe
from docfuse.workflow import steps
from docfuse.workflow.plan import Job
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness
from support import ROOT

HERE = Path(__file__).parent
RESULTS = Path("results/stored/t")
SYSTEMS = yaml.safe_load((HERE / "stored.yaml").read_text())["own_tables"]["stored"]["rows"]
LATER_STEPS = ("translate_files", "join_files", "parameters")  # that release did not have them


def plan_of(path):
    return Plan(load_config(yaml.safe_load(path.read_text())))


@pytest.fixture
def stored(tmp_path, monkeypatch):
    with tarfile.open(HERE / "version1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return plan_of(HERE / "stored.yaml")


def test_every_kind_of_job_keeps_its_lineage():
    plan, released = plan_of(HERE / "everything.yaml"), json.loads((HERE / "lineages.json").read_text())
    jobs = {path: plan.job_for(Path(path)) for path in released}
    # That release's tables had false notes, so they are written again, from the stored scores.
    assert [path for path, job in jobs.items() if job.lineage != released[path]] == ["results/all/tables/rivals"]
    # The report and the preflight show the whole config, and hold nothing that was paid for.
    modules = [import_module(f"{steps.__name__}.{module.name}") for module in pkgutil.iter_modules(steps.__path__)]
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    every_step = {kind.step for kind in classes if Job in kind.__mro__[1:]}
    assert every_step - {job.step for job in jobs.values()} == {"report", "preflight", *LATER_STEPS}


def test_the_papers_experiment_keeps_its_lineages():
    graph = plan_of(ROOT / "config.yaml").graph
    released = {"lm_learned": "d6db75a78a34a0e0", "bt+lm_static": "481e0feb65a4ebeb"}
    found = {name: graph.lineage(Path(f"results/paper/news/scores/{name}/test.bleu.json")) for name in released}
    assert found == released


def test_a_recipe_keeps_the_name_of_its_checkpoints():
    assert fingerprint(Recipe().identity()) == "1972d891ed559642"


def test_a_new_setting_changes_an_identity_only_once_it_is_set():
    later = type("BeamSettings", (BeamSettings,), {"__annotations__": {"patience": int}, "patience": 3})
    assert later().identity() == later(patience=3).identity() == BeamSettings().identity()
    assert later(patience=4).identity() == BeamSettings().identity() | {"patience": 4}


def test_a_later_setting_of_a_system_counts_in_its_lineage():
    settings = yaml.safe_load((ROOT / "configs/demo.yaml").read_text())
    plans = (Plan(load_config(settings | {"own_systems": {"x": {"formality": f}}})) for f in ("formal", "informal"))
    assert len({plan.job_for(Path("results/demo/demo/translations/x/test.txt")).lineage for plan in plans}) == 2


def test_the_report_keeps_its_lineage_when_a_default_is_spelled_out():
    config = yaml.safe_load((HERE / "everything.yaml").read_text())
    plans = (
        Plan(load_config(config | more)) for more in ({}, {"ablation": {"items": 1000}}, {"ablation": {"items": 9}})
    )
    plain, spelled, changed = (plan.graph.lineage(Path("results/all/report.html")) for plan in plans)
    assert plain == spelled != changed


def test_stored_results_are_finished(stored):
    jobs, freshness = list(stored.graph.ancestors(stored.targets["stored"])), Freshness(stored.graph)
    assert len(jobs) > 40 and [job.step for job in jobs if not freshness.is_settled(job)] == ["table"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_stored_models_and_scales_translate_and_score_the_same(stored, system):
    translation, gain = (
        RESULTS / f"translations/{system}/test.txt",
        RESULTS / f"scores/{system}/items.context_gain.json",
    )
    text, value = translation.read_text(), Score.load(gain).value
    for path in (translation, gain):
        path.unlink()
        stored.job_for(path).run()
    assert translation.read_text() == text
    assert Score.load(gain).value == pytest.approx(value, abs=1e-3)


@pytest.mark.parametrize(("system", "file"), [("lm_static", "scales.json"), ("channel", "channel.json")])
def test_tuning_chooses_as_it_did(stored, system, file):
    chosen = (folder := RESULTS / "scales" / system).joinpath(file).read_text()
    (folder / file).unlink()
    stored.job_for(folder).run()
    assert (folder / file).read_text() == chosen


def test_the_api_reaches_a_method_with_the_weights_that_the_workflow_tuned(stored):
    method = {"kind": "noisy-channel", "backward": "models/backward", "tuning": {"paths": 2}}
    system = load_system("models/tm", "models/lm", method=method, weights=RESULTS / "scales/channel")
    documents = [passage.source for passage in load_passages(RESULTS / "testsets/test.jsonl")]
    settings = BeamSettings(beam=3, max_length_ratio=1, max_length_extra=3)
    found = Translator(system, settings).translate(map(Request, documents))
    expected = (RESULTS / "translations/channel/test.txt").read_text().splitlines()
    assert [line for lines in found for line in lines] == expected
