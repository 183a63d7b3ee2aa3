"""What is rerun after a purge, a kill or a harmless edit: nothing that was paid for."""

import re
import shutil

import pytest

from docfuse.files import read_json, write_json
from docfuse.workflow.layout import summary_of
from support import ROOT, planned, snakemake

PAID = {"train", "train_mini_attention", "back_translate", "tune", "search_grid_shard", "decode", "decode_shard"}


def task_with(experiment, **changes):
    return {"demo": experiment.config["task_settings"]["demo"] | changes}


def rules(dry_run):
    return {rule for rule, _ in planned(dry_run)}


def test_a_harmless_edit_trains_nothing(experiment):
    testsets = experiment.config["task_settings"]["demo"]["testsets"]
    more = testsets | {"extra": testsets["test"], "valid": testsets["valid"] | {"shards": 2}}
    shards = {"max_sentences": 10500, "shards": 5}
    changes = {"cluster": {"gpu_partition": "other"}, "mirror": ".", "resources": {"gpus": 4}}
    changes["task_settings"] = task_with(experiment, testsets=more, back_translation=shards)
    assert rules(experiment.run("-n", **changes)) == {"write_report"}


def test_a_decode_that_dies_keeps_its_finished_shards(experiment):
    testsets = experiment.config["task_settings"]["demo"]["testsets"]
    settings = task_with(experiment, testsets=testsets | {"again": testsets["test"] | {"shards": 2}})
    shards = experiment.results / "scratch/demo/translation_shards/lm_on_the_fly/again"
    whole = experiment.results / "demo/translations/lm_on_the_fly/again.txt"
    target = whole.relative_to(experiment.folder)
    experiment.run((shards / "1of2.txt").relative_to(experiment.folder), task_settings=settings)
    (draft := shards / ".2of2.txt.99999.part").write_text("half a li")  # all that a killed job leaves
    assert [rule for rule, _ in planned(experiment.run(target, task_settings=settings))] == [
        "decode_shard",
        "join_translation",
    ]
    assert whole.read_text() == whole.with_name("test.txt").read_text() and not draft.exists()
    assert read_json(summary_of(whole))["minutes"] == sum(read_json(path)["minutes"] for path in shards.glob("*.json"))


@pytest.mark.slow
def test_a_result_of_another_environment_is_kept_and_can_be_made_again_as_told(tmp_path):
    def run(*arguments):
        return snakemake(tmp_path, target, *arguments, "--configfile", ROOT / "configs/demo.yaml").stdout

    target, stamp = "results/demo/demo/planted/mono.de", tmp_path / "results/demo/stamps/demo/planted.stamp"
    run()
    assert read_json(stamp)["environment"] and "docfuse: note" not in run("-n")
    write_json(stamp, read_json(stamp) | {"environment": "an earlier one"})
    output = run()
    assert "Nothing to be done" in output
    (listing,) = re.findall(r"`--forcerun \$\(cat (\S+)\)`", output)
    output = run("-n", "--forcerun", *(tmp_path / listing).read_text().split())
    assert rules(output) == {"generate"} and "docfuse: note" not in output


@pytest.fixture
def purged(experiment):
    scratch, aside = experiment.results / "scratch", experiment.folder / "aside"
    scratch.rename(aside)
    yield scratch
    shutil.rmtree(scratch, ignore_errors=True)
    aside.rename(scratch)


def test_purging_scratch_redoes_nothing_even_when_its_corpora_are_rebuilt(experiment, purged):
    assert "Nothing to be done" in experiment.run("-n")
    seeded = planned(experiment.run("-n", seeds={"ilm": [1, 2]}))
    assert {"clean_corpus", "binarise", "train"} <= {rule for rule, _ in seeded}
    assert all(".ilm2" in output for rule, output in seeded if rule in PAID | {"learn_vocabulary"})
    experiment.run("results/demo/scratch/demo/binary/tm")
    assert "Nothing to be done" in experiment.run("-n")

    # Purges go by age, so they also take single files out of a folder.
    next(purged.glob("demo/binary/tm/1/*.bin")).unlink()
    assert "Nothing to be done" in experiment.run("-n")
    assert rules(experiment.run("-n", "results/demo/demo/models/tm.tm2", seeds={"tm": [1, 2]})) == {"binarise", "train"}


def test_changed_data_is_noticed_through_a_purged_scratch(experiment, purged):
    assert "train" in rules(experiment.run("-n", task_settings=task_with(experiment, cleaning={"max_words": 9})))
