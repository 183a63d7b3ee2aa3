"""Faults that only show between steps, with the jobs run in this process."""

import os
from pathlib import Path

import pytest

from docfuse.config.validation import load_config
from docfuse.corpus.documents import load_documents
from docfuse.files import read_json
from docfuse.testsets.passages import load_passages
from docfuse.training.binary import SUMMARY
from docfuse.workflow.overview.finished import Finished
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps import job_text, run_job
from docfuse.workflow.steps.table import TableJob


@pytest.fixture
def build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def build(target, config=None, **task):
        task |= {"source_language": "en", "target_language": "de", "held_out": 0}
        build.plan = plan = Plan(
            load_config({"experiment": "e", "tasks": "t", "task_settings": {"t": task}, **(config or {})})
        )
        done = set()

        def make(path):
            if (job := plan.job_for(path)) and job.output not in done:
                done.add(job.output)
                for needed in job.inputs():
                    make(needed)
                run_job(job_text(job))
            return path

        return make(plan.graph.jobs[Path("results/e", target)].output)

    return build


MODEL = {"models": {"tm": {"huggingface": "never/loaded"}}}


def write(folder, **texts):
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    return list(texts)


@pytest.mark.parametrize("mark", ["\r", "\u2028", "\x85", "\f"])
def test_pairs_stay_aligned_in_fairseqs_data_and_in_what_metrics_read(build, tmp_path, models, mark):
    files = write(tmp_path, en=f"a{mark}b\nc\n", de=f"x\ny{mark}z\n")
    task = {"parallel": [files], "testsets": {"valid": files}, "models": {"lm": str(models["lm"])}}
    summary = read_json(build("scratch/t/binary/tm", **task) / SUMMARY)
    assert (summary["train"], summary["valid"]) == (2, 2)
    assert load_passages(tmp_path / "results/e/t/testsets/valid.jsonl")[0].document == [("a b", "x"), ("c", "y z")]


def test_fewer_shards_leave_no_stale_one_in_the_result(build, tmp_path, models):
    for count, word in ((12, "old"), (3, "new")):
        files = write(tmp_path, en="".join(f"{word} {n}\nend\n\n" for n in range(12)), de="a\nb\n\n" * 12)
        testsets = {"test": {"files": files, "shards": count}, "valid": files}
        task = {"testsets": testsets, "models": {"tm": str(models["tm"])}}
        joined = build("t/translations/baseline/test.txt", {"decoding": {"beam": 1}}, **task).read_text()
        assert joined == build("t/translations/baseline/valid.txt", {"decoding": {"beam": 1}}, **task).read_text()
    assert len(list(tmp_path.glob("results/e/scratch/t/translation_shards/baseline/test/*.txt"))) == 15


def test_test_text_in_training_data_is_reported_or_removed(build, tmp_path):
    shared = "Dieser Satz steht in beiden Dateien, und er ist lang genug."
    parallel = write(tmp_path, en="One.\nThis one is in both files, and long.\n", de=f"Eins.\n{shared}\n")
    test = write(tmp_path, source="This one is in both files, and long.\nTwo.\n", reference=f"{shared}\nZwei.\n")
    task = {"parallel": [parallel], "testsets": {"test": test, "valid": test}}
    counts = build("t/overlaps/parallel/test.json", **task)
    job = TableJob(
        output="t", title="", rows=[], notes=[], overlaps=[("t", "test", "parallel")], overlap_counts=[counts]
    )
    assert job.table().notes == ["t, test: 1 of 2 references occur in the parallel data."]
    assert list(load_documents(build("scratch/t/corpora/parallel.tsv", **task, exclude=["test"]))) == [
        [("One.", "Eins.")]
    ]


def test_a_score_of_text_that_has_changed_since_is_not_shown(build, tmp_path):
    task = {"testsets": {"test": write(tmp_path, en="a b c d\n", de="w x y z\n")}}
    config = {"own_systems": {"theirs": {"translations": {"t": {"test": write(tmp_path, output="w x y z\n")[0]}}}}}
    path = build("t/scores/theirs/test.bleu.json", config, **task)
    assert Finished(build.plan).score(path).value == pytest.approx(100)
    (tmp_path / "output").write_text("w x y q\n")
    os.utime(tmp_path / "output", (0, 0))
    assert Finished(build.plan).score(path) is None


def test_a_set_of_chosen_sentences_keeps_their_context_and_can_join_another(build, tmp_path):
    one = write(tmp_path, en="It is.\nA hat.\nA cat.\nIt's mine.\nIts tail.\n", de="0\n1\n2\n3\n4\n")
    two = write(tmp_path, source="A dog.\nI like IT.\n", target="5\n6\n")
    testsets = {name: {"files": files, "containing": ["it"]} for name, files in (("test", one), ("other", two))}
    testsets["test"]["joined_with"] = ["other"]
    items = load_passages(build("t/testsets/test.jsonl", testsets=testsets, **MODEL))
    assert [(item.reference_context, item.reference) for item in items] == [(["1", "2"], ["3"]), (["5"], ["6"])]
    assert items[0].origin != items[1].origin


def test_the_shuffled_control_changes_only_what_reads_the_context(build, tmp_path, models):
    files = write(tmp_path, en="My lamp.\nIt is old.\n\nA hat.\nHello!\nIt is new.\n", de="a\nb\n\nc\nd\ne\n")
    fused = {"lm": "lm", "scales": {"kind": "static", "values": [1, 2, 0]}}
    own = {"fused": fused, "control": fused | {"shuffle_context": True}, "alone": {"shuffle_context": True}}
    config = {"own_systems": own, "decoding": {"beam": 1, "max_length_ratio": 1}}
    task = {"testsets": {"test": files}, "models": {name: str(models[name]) for name in ("tm", "lm")}}
    found = {name: build(f"t/translations/{name}/test.txt", config, **task).read_text() for name in [*own, "baseline"]}
    assert found["alone"] == found["baseline"] and found["control"] != found["fused"]
    assert found["control"].count("\n") == 5
