"""What a planned table says about its rows: their baselines, their data, and how their scales were chosen."""

import re
from pathlib import Path

import pytest

from docfuse.config.validation import load_config
from docfuse.files import write_json
from docfuse.workflow.overview.finished import Finished, gather_scores
from docfuse.workflow.plan.experiment import Plan
from supplied import supply_tables, table_job, take_as_finished
from support import ROOT, read_tsv, shipped

TENTHS = "{0, 0.1, ..., 1}"
RULE = {"kind": "custom", "file": str(ROOT / "examples/when_unsure.py"), "name": "WhenUnsure"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    take_as_finished(monkeypatch, tmp_path)


def planned(*rows, columns=("test:bleu",), **changes):
    table = {"title": "Mine", "rows": list(rows), "columns": list(columns)}
    return Plan(load_config(shipped("demo") | {"own_tables": {"mine": table}, "report": ["mine"]} | changes))


def shown(plan, name="mine"):
    finished = Finished(plan)
    return table_job(plan, name).table(finished.score, finished.has)


def test_each_row_shows_the_row_that_it_is_tested_against():
    plan = planned("baseline")
    supply_tables(plan, "table2")
    table = shown(plan, "table2")
    assert table.descriptions["vs."] == ["-", *["1"] * 8, *["9"] * 3, "1", *["13"] * 5]
    assert not [note for note in table.notes if "doc_baseline" in note]


def test_a_row_without_its_baseline_is_untested_and_a_column_may_have_its_own():
    columns = ["test+true:bleu", {"testset": "test+none", "metric": "bleu", "against": "test+true"}]
    table = shown(planned("lm_on_the_fly", "bt+lm_on_the_fly", columns=columns))
    (arrows,) = (note for note in table.notes if note.startswith("Arrows"))
    assert "vs." not in table.descriptions and "below itself on test+true in the columns of test+none," in arrows


def test_every_baseline_in_a_tsv_is_the_id_of_one_line():
    plan = planned("baseline")
    supply_tables(plan, "table1")
    table_job(plan, "table1").run()
    gather_scores(plan)
    for name in ("tables/table1.tsv", "scores.tsv"):
        lines = read_tsv(Path("results/demo", name))
        labels = {(line["id"], line["testset"], line["metric"]): line["label"] for line in lines}
        rivals = {labels[line["baseline"], line["testset"], line["metric"]] for line in lines if line["baseline"]}
        assert len(labels) == len(lines) and rivals == {"baseline", "back-translation", "document-level baseline"}
        released = "task parallel mono system testset metric value low high baseline p_value seeds spread resampled"
        assert list(lines[0]) == f"{released} signature data note id label".split()


@pytest.mark.parametrize(
    ("system", "said"),
    [
        ("no_lm", f"among 11 points, TM {TENTHS}, in exact mode."),
        ("lm_shallow_fusion", f"among 121 points, TM {TENTHS} × LM {TENTHS}, in racing mode"),
        ("lm_static", f"among 1331 points, TM {TENTHS} × LM {TENTHS} × ILM {TENTHS}, in racing mode"),
        ("lm_static_restricted", f"among 11 points, TM {{1}} × LM = ILM {TENTHS}, in exact mode."),
        ("lm_on_the_fly_unrestricted", "from TM {0, 0.5, 1} × LM {0, 0.5, 1} × ILM {0, 0.5, 1}."),
        ("listed", "“pronouns”, among 2 points, (TM 1, LM 0.5) or (TM 0.5, LM 1, ILM 1)."),
        ("fixed", "Fixed scales: TM 1, LM 0.3, ILM 0.2."),
    ],
)
def test_a_note_on_scales_is_true_and_names_its_row(system, said):
    listed = {"kind": "grid", "testset": "pronouns", "metric": "contrastive_acc", "points": [[1, 0.5, 0], [0.5, 1, 1]]}
    scales = {"listed": listed, "fixed": {"kind": "static", "values": [1, 0.3, 0.2]}}
    own = {name: {"lm": "lm", "ilm": "ilm", "scales": choice} for name, choice in scales.items()}
    tuning = {key: value for key, value in shipped("demo")["tuning"].items() if key != "grid"}  # the paper's grid
    (note,) = table_job(planned("baseline", system, own_systems=own, tuning=tuning), "mine").notes
    assert note.startswith("Row 2. ") and said in note


def test_the_winning_parameters_of_each_seed_are_shown_once_they_are_finished():
    own = {"unsure": {"lm": "lm", "ilm": "ilm", "scales": RULE | {"parameters": {"scale": [0, 0.6]}}}}
    plan = planned("baseline", "unsure", own_systems=own, seeds={"lm": [1, 2, 3]})
    assert not [note for note in shown(plan).notes if note.startswith("Chosen")]
    for name, scale in {"unsure": 0.6, "unsure.lm2": 0, "unsure.lm3": 0.6}.items():
        stored = {"format_version": 1, "scales": RULE | {"parameters": {"scale": scale}}}
        write_json(Path("results/demo/demo/scales", name, "scales.json"), stored)
    assert "Chosen for demo: row 2: scale = 0.6 or scale = 0." in shown(plan).notes


def test_a_mean_over_only_some_seeds_says_so():
    plan = planned("baseline", "lm_on_the_fly", seeds={"lm": [1, 2]})
    supply_tables(plan, "mine")
    assert not any("only some" in note for note in shown(plan).notes)
    Path("results/demo/demo/scores/lm_on_the_fly.lm2/test.bleu.json").unlink()
    assert "Row 2: only some of the seeds have finished. The target “mine” runs the others." in shown(plan).notes


def test_a_table_whose_systems_are_all_deselected_is_written_empty():
    table_job(planned("baseline", systems=["baseline"]), "table4").run()
    assert read_tsv("results/demo/tables/table4.tsv") == []
    assert "no rows" in Path("results/demo/tables/table4.tex").read_text()


def test_outside_translations_claim_no_training_data_unless_the_config_states_it():
    Path("theirs.txt").touch()
    outside = {"translations": {"demo": {"test": "theirs.txt"}}}
    plan = planned("baseline", "theirs", "known", own_systems={"theirs": outside, "known": outside | {"mono": "doc"}})
    supply_tables(plan, "mine")
    table_job(plan, "mine").run()
    text = Path("results/demo/tables/mine.tex").read_text()
    assert re.findall(r"\n\d & (\w+) & (\S+) & (\S+)", text)[1:] == [("theirs", "-", "-"), ("known", "-", "doc")]
    assert "Rows 2, 3. Translations made outside" in text
