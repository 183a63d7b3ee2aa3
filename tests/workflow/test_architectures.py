"""The architectures on the planted corpora, through the real workflow, with shorter training than the demo's."""

import pytest
import yaml

from support import read_tsv, shipped, snakemake

pytestmark = pytest.mark.slow
FIRST_FIVE = ["gated_encoder", "sequential_attention", "parallel_attention", "han", "flat"]


def scores(folder, task, rows, columns, **recipe):
    config = shipped("demo")
    config["task_settings"][task]["recipes"]["architectures"] |= recipe
    config |= {"tasks": [task], "own_tables": {"mine": {"title": "Mine", "rows": rows, "columns": columns}}}
    config |= {"report": ["mine"], "ablation": {}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    snakemake(folder, "mine", "--configfile", "config.yaml")
    table = read_tsv(folder / "results/demo/tables/mine.tsv")
    return {name: [float(row["value"]) for row in table if row["system"] == name] for name in rows}


def with_control(testset):
    return [f"{testset}:contrastive_acc", f"{testset}+shuffled:contrastive_acc"]


def test_the_first_five_find_the_planted_pronouns_only_in_the_true_context(tmp_path):
    found = scores(tmp_path, "demo", FIRST_FIVE, [*with_control("pronouns"), "-:parameters"], updates=400)
    for name, (true, shuffled, _) in found.items():
        assert true >= 90 and shuffled == pytest.approx(100 / 3, abs=8), name
    assert found["flat"][2] < found["gated_encoder"][2] < found["han"][2]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cohesion")


def test_the_caches_keep_to_a_documents_choice_of_words(folder):
    found = scores(
        folder, "cohesion", ["continuous_cache", "topic_cache"], with_control("lexical"), updates=200, batch=384
    )
    for name, (true, shuffled) in found.items():
        assert true >= 90 and shuffled == pytest.approx(50, abs=8), name


def test_selected_context_finds_a_cue_beyond_its_window(folder):
    true, shuffled = scores(folder, "cohesion", ["selected_context"], with_control("far"))["selected_context"]
    assert true >= 90 and shuffled == pytest.approx(100 / 3, abs=8)
