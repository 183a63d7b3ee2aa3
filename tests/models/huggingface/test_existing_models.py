"""From a model and a folder of documents to a table, through the real workflow."""

import math

import pytest
import yaml

from docfuse import api
from docfuse.config.schema import Task
from docfuse.models.manifest import read_any_manifest, read_manifest
from support import read_tsv, snakemake


@pytest.mark.slow
def test_a_model_and_documents_give_a_fused_system_without_parallel_data(pretrained, planted, tmp_path):
    (folder := tmp_path / "my documents").mkdir()
    for number, text in enumerate((planted / "mono.de").read_text().split("\n\n")[:40]):
        (folder / f"{number}.txt").write_text(text)
    task = {
        "source_language": "en",
        "target_language": "de",
        "models": {"tm": {"huggingface": str(pretrained("marian"))}},
        "mono": [{"files": {"target": folder.name}}],
        "recipes": {"lm": {"width": 16, "heads": 2, "warmup": 2, "checkpoint_every": 10, "patience": 1}},
        "testsets": {"test": {"files": {"source": str(planted / "test.en"), "target": str(planted / "test.de")}}},
    }
    task["testsets"]["test"]["sample"] = 4
    task["recipes"]["lm"] |= {"learning_rate": 0.05, "batch": 256, "updates": 2000}
    config = {"experiment": "e", "tasks": ["t"], "task_settings": {"t": task}, "decoding": {"beam": 2}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    run = snakemake(tmp_path, "before_after", "--configfile", "config.yaml")
    assert "Traceback" not in run.stdout

    results = tmp_path / "results/e"
    rows = read_tsv(results / "tables/before_after.tsv")
    assert {row["system"] for row in rows if row["metric"] == "bleu" and row["value"]} == {"baseline", "lm_on_the_fly"}
    assert "the internal LM is the LM without context" in (results / "tables/before_after.md").read_text()
    lm = read_manifest(results / "t/models/lm")
    assert lm.vocabulary == read_any_manifest(results / "t/imported/tm").vocabulary
    assert lm.architecture.decoder_layers == 2
    *improving, last = (point.perplexity for point in lm.training.curve)
    assert improving == sorted(set(improving), reverse=True)
    assert lm.training.best.perplexity == improving[-1] <= last and lm.training.curve[-1].updates < 2000


@pytest.mark.parametrize(("sentences", "layers"), [(900, 2), (90_000, 3), (900_000, 4), (9_000_000, 6)])
def test_a_sized_recipe_follows_the_corpus_and_keeps_what_the_user_set(sentences, layers):
    task = Task(source_language="en", target_language="de", recipes={"lm": {"warmup": 4000}})  # the paper's value
    assert Task.model_validate_json(task.model_dump_json()) == task
    recipe = task.recipes.lm.for_corpus(sentences)
    assert (recipe.layers, recipe.warmup, recipe.patience) == (layers, 4000, 4)


def test_a_reference_with_an_unknown_character_has_a_finite_fused_score(pretrained):
    system = api.load_system(pretrained("t5"), pretrained("llama"), "no-context", usage=api.Usage(target_language="de"))
    first, second = api.score(system, "It is old.", ["Es ist Ñ alt.", "Er ist Ñ alt."], target_context=["Ein Hut."])
    assert math.isfinite(first) and first != second
