import subprocess
import sys
from pathlib import Path

import pytest

from docfuse.config.validation import load_config
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps.back_translate import BackTranslateJob
from docfuse.workflow.steps.decode import DecodeJob
from docfuse.workflow.steps.preflight import PreflightJob
from docfuse.workflow.steps.report import ReportJob
from docfuse.workflow.steps.table import TableJob
from docfuse.workflow.steps.train import MiniAttentionJob, TrainJob
from support import read_tsv, shipped


def plan(task=None, **changes):
    config = {**shipped("demo"), **changes}
    config["task_settings"]["demo"].update(task or {})
    return Plan(load_config(config))


def needed(plan, target, kind=TrainJob | MiniAttentionJob):
    return {job.output.name for job in plan.graph.ancestors(plan.targets[target]) if isinstance(job, kind)}


def cells(plan, target):
    return [cell for row in plan.graph.jobs[plan.targets[target][0]].rows for cell in row]


@pytest.mark.parametrize(
    ("target", "models"),
    [
        ("table1", "tm lm ilm backward tm_bt ilm_bt tm_doc tm_doc_bt"),
        ("table3", "tm lm ilm backward tm_bt ilm_bt tm_doc"),
        ("table4", "tm lm ilm backward"),
        ("table5", "lm_llm tm_llm"),
        ("table6", "tm_llm lm_llm ilm_llm"),
        ("table9", "lm_on_parallel lm_on_mono"),
        ("table10", ""),
        ("table11", "tm lm ilm ilm_mini"),
        ("table13", "tm backward tm_bt tm_bt_sentences tm_bt_no_pseudo_documents"),
        ("figure1", "tm lm ilm backward"),
    ],
)
def test_a_table_trains_only_what_it_shows(target, models):
    assert needed(plan(), target) == set(models.split())


def test_a_table_decodes_only_the_test_sets_it_shows():
    assert needed(plan(), "table1", DecodeJob) == {"test.txt"}
    assert needed(plan(), "table3", DecodeJob) == set()
    assert needed(plan(systems=["baseline", "lm_static"]), "table1") == {"tm", "lm", "ilm"}


def test_every_cell_of_the_paper_is_planned_under_its_name(real_data):
    if not (results := real_data.parent / "papers" / "paper_results.tsv").exists():
        pytest.skip("needs the paper's results as a table")
    ours = plan(comet="any")
    for row in read_tsv(results):
        if row["table"] not in ("5", "6", "8") and row["system"] != "baseline_prev_work":
            found = {
                (cell.row.parallel, cell.row.mono, cell.row.system, cell.testset, cell.metric)
                for cell in cells(ours, f"table{row['table']}")
                if cell.scores
            }
            assert tuple(row[key] for key in ("parallel", "mono", "system", "testset", "metric")) in found


def test_the_decoding_beam_is_no_part_of_any_model():
    old, new = plan(), plan(decoding={"beam": 3})
    changed = {type(job) for path, job in old.graph.jobs.items() if old.graph.lineage(path) != new.graph.lineage(path)}
    assert DecodeJob in changed
    assert not changed & {TrainJob, MiniAttentionJob, BackTranslateJob}


def back_translation(**task):
    """Its precisions on a CPU and on a GPU, and the lineage of a model that learns from it."""
    own = plan(task)
    model = own.job_for(Path("results/demo/demo/models/tm_bt"))
    (job,) = (job for job in own.graph.ancestors([model.output]) if isinstance(job, BackTranslateJob))
    return job.settings_for("cpu").precision, job.settings_for("cuda").precision, model.lineage


def test_a_gpu_back_translates_in_half_precision_which_counts_in_no_lineage():
    *precisions, lineage = back_translation(back_translation={})
    assert precisions == ["fp32", "fp16"]
    assert back_translation(back_translation={"precision": "fp32"}) == ("fp32", "fp32", lineage)


def test_a_model_that_is_not_trained_in_fp16_does_not_back_translate_in_it():
    assert back_translation(recipes={"backward": {"precision": "bf16"}})[:2] == ("fp32", "fp32")


@pytest.mark.parametrize("role", ["tm", "lm", "ilm", "backward"])
def test_another_seed_changes_no_finished_job(role):
    old, new = plan(seeds={"tm": [1, 5]}), plan(seeds={"tm": [1, 5], role: [1, 5, 7]})
    views = TableJob | ReportJob | PreflightJob
    assert all(new.graph.jobs[path] == job for path, job in old.graph.jobs.items() if not isinstance(job, views))
    assert f"{role}.{role}7" in needed(new, "table1")


def test_a_model_follows_the_seeds_of_what_it_learns_from():
    seeded = plan(seeds={"backward": [1, 2]})
    assert needed(seeded, "table13") >= {"tm_bt", "tm_bt.backward2"}
    assert [len(cell.scores) for cell in cells(seeded, "table13") if cell.metric == "pronoun_f1"] == [1, 2, 2, 2]


def test_a_row_is_one_record():
    own = {"mine": {"tm": "tm_doc", "lm": "lm", "ilm": "zero", "scales": {"kind": "on-the-fly"}}}
    table = {"title": "Mine", "rows": ["baseline", "mine"], "columns": ["professions:gender_acc"]}
    extended = plan(own_systems=own, own_tables={"mine": table}, report=["mine"])
    assert needed(extended, "mine") == {"tm", "tm_doc", "lm"}
    shown = [(cell.metric, cell.baseline) for cell in cells(extended, "mine")[2:]]
    assert shown == [("gender_acc", "baseline"), ("bleu", "baseline")]


def test_a_users_system_without_a_table_joins_the_main_ones_and_its_model_changes_no_job(models):
    own, existing = (
        {"mine": {"lm": "theirs", "scales": {"kind": "grid"}}},
        shipped("demo")["task_settings"]["demo"]["models"],
    )
    old, new = plan(), plan({"models": existing | {"theirs": str(models["lm"])}}, own_systems=own)
    assert [cells(new, f"table{number}")[-1].row.system for number in (1, 2, 3)] == ["mine"] * 3
    assert all(new.graph.jobs[path] == job for path, job in old.graph.jobs.items() if "/demo/demo/" in str(path))


def test_a_missing_cell_says_why():
    testsets = {
        name: source
        for name, source in shipped("demo")["task_settings"]["demo"]["testsets"].items()
        if name != "professions"
    }
    italian = plan({"target_language": "it", "parallel_has_documents": False, "testsets": testsets})
    reasons = {
        (cell.row.parallel, cell.row.system, cell.metric): cell.missing
        for table in ("table2", "table1")
        for cell in cells(italian, table)
    }
    assert reasons["sent", "lm_static", "bleu"] == ""
    assert reasons["sent", "baseline", "comet"] == "metric off"
    assert reasons["sent", "baseline", "gender_acc"] == "data not supplied"
    for key in ("baseline", "pronoun_f1"), ("baseline", "formality_f1"), ("lm_rerank_pronouns", "bleu"):
        assert reasons[("sent", *key)] == "not applicable"
    assert reasons["doc", "baseline", "bleu"] == "not applicable"


def test_an_existing_model_replaces_training_and_sets_the_vocabulary(models):
    existing = plan({"models": {"tm": str(models["tm"])}})
    assert needed(existing, "table11") == {"lm", "ilm", "ilm_mini"}
    assert existing.graph.jobs[Path("results/demo/demo/models/lm")].vocabulary == models["tm"]


def test_planning_the_steps_and_the_reports_import_no_torch():
    """The environments for text have none, and every step's module is imported there."""
    program = """
import importlib, pkgutil, sys, docfuse
light = "cli config corpus formats metrics paper reporting sources subwords testsets workflow".split()
names = [m.name for n in light for m in pkgutil.walk_packages([f"{docfuse.__path__[0]}/{n}"], f"docfuse.{n}.")]
for name in names:
    importlib.import_module(name)
assert len(names) > 100 and "docfuse.methods.noisy_channel" in sys.modules
"""
    barring = "import sys; sys.modules['torch'] = sys.modules['fairseq'] = None"
    subprocess.run([sys.executable, "-c", barring + program], check=True)


def test_an_alignment_job_imports_only_what_its_small_environment_holds():
    absent = [
        "babel",
        "jinja2",
        "matplotlib",
        "pandas",
        "requests",
        "sacrebleu",
        "sacremoses",
        "tabulate",
        "torch",
        "tqdm",
        "yaml",
    ]
    barring = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
    subprocess.run([sys.executable, "-c", f"{barring}; import docfuse.workflow.steps.score"], check=True)


def test_each_round_of_a_sharded_race_waits_for_those_before():
    whole, sharded = (plan(tuning={"mode": "racing", "shards": count}).graph for count in (1, 3))
    scales = Path("results/demo/demo/scales/lm_static")
    shards = [sharded.jobs[path] for path in sharded.jobs[scales].shards]
    assert [(job.round, len(job.shards)) for job in shards] == [(n, 3 * n) for n in range(8) for _ in range(3)]
    assert whole.lineage(scales) == sharded.lineage(scales) != plan(tuning={}).graph.lineage(scales)


@pytest.mark.parametrize("mode", ["exact", "racing"])
def test_table4_names_the_mode_that_it_timed(mode):
    planned = plan(tuning={"mode": mode})
    assert any(f"in {mode} mode" in note for note in planned.graph.jobs[planned.targets["table4"][0]].notes)


def test_a_column_can_show_a_task_that_no_other_table_runs():
    config = shipped("demo")
    config["task_settings"]["other"] = config["task_settings"]["demo"]
    columns = [{"task": "other", "testset": "valid", "metric": "chrf"}, "test:bleu"]
    config["own_tables"]["mine"] = {"title": "Mine", "rows": ["baseline"], "columns": columns}
    planned = Plan(load_config(config))
    assert [(cell.task, cell.metric) for cell in cells(planned, "mine")] == [("demo", "bleu"), ("other", "chrf")]
    assert {cell.task for cell in cells(planned, "table1")} == {"demo"}
