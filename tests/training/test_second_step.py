"""fairseq trains each architecture from a sentence-level TM, and is the oracle for the exported model."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from docfuse.corpus.documents import write_documents
from docfuse.models.contextual import DESIGNS
from docfuse.models.ensemble import load_ensemble
from docfuse.models.manifest import Parts, Window, read_manifest
from docfuse.search.forced import passage_examples
from docfuse.subwords.learning import save_vocabulary
from docfuse.testsets.passages import Passage, write_passages
from docfuse.training.arguments import Hardware, TrainingSetup, fairseq_arguments
from docfuse.training.recipes import Recipe
from docfuse.workflow.steps import job_text
from docfuse.workflow.steps.binarise import BinariseJob
from docfuse.workflow.steps.train import TrainJob
from support import ROOT, stepped

SHAPE = {"layers": 2, "width": 32, "feed_forward": 32, "heads": 2, "pre_norm": True}
RECIPE = Recipe(**SHAPE, batch=256, updates=45, warmup=5, learning_rate=0.01, checkpoint_every=15)
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "workflow_scripts"), "OMP_NUM_THREADS": "1"}
WARM = "document_tm"


def job(folder, name, design=None, **changes):
    fields = {"data": folder / "in order", "recipe": RECIPE, "context": 0, "start": folder / "tm"}
    if design:
        reads = DESIGNS[design].reads
        window = None if reads == "nothing" else Window(source=3, target=3 * (reads == "both"))
        fields |= {"context": 3 * bool(window), "window": window, "parts": Parts(design=design, chosen=2)}
        fields |= {"frozen": DESIGNS[design].has_gate}
    places = {key: str(folder / f"{name}.{key}") for key in ("checkpoints", "trained")}
    fixed = {"recipe_is_for": None, "seed": 1, "source_language": "en", "target_language": "de", **places}
    return TrainJob(output=folder / name, vocabulary=folder / "vocabulary", **fixed, **fields | changes)


@pytest.fixture(scope="module")
def trained(fairseq_python, tmp_path_factory, vocabulary, parallel):
    folder = tmp_path_factory.mktemp("it's a second step")
    save_vocabulary(vocabulary, folder / "vocabulary")
    write_passages(folder / "valid.jsonl", map(Passage.of, parallel[30:33]))
    write_documents(folder / "text.tsv", parallel[:30])
    files = {"vocabulary": folder / "vocabulary", "valid": folder / "valid.jsonl", "documents": [folder / "text.tsv"]}
    settings = {"sides": (0, 1), "max_positions": 256, "shard_examples": 80, "no_larger_than": None, "sentences": []}
    BinariseJob(output=folder / "in order", context=0, in_order=True, **files, **settings).run()
    BinariseJob(output=folder / "windows", context=2, **files, **settings).run()
    jobs = [job(folder, "tm", start=None), job(folder, WARM, data=folder / "windows", context=2)]
    jobs += [job(folder, design, design) for design in DESIGNS]
    jobs += [job(folder, "unfrozen", "han", frozen=False)]
    command = [fairseq_python, Path(__file__).with_name("second_step_oracle.py")]
    text = json.dumps([each.model_dump_json() for each in jobs])
    subprocess.run(command, input=text, text=True, env=ENVIRONMENT, check=True)
    return folder


@pytest.mark.parametrize("name", [*DESIGNS, WARM, "unfrozen"])
def test_decoding_scores_are_those_of_the_model_that_fairseq_trained(trained, parallel, name):
    models, answers = load_ensemble(trained / name), torch.load(trained / f"{name}.pt")
    examples = list(passage_examples(models, map(Passage.of, parallel[30:33])))
    found = stepped(models.scorers["tm"], examples)
    for example, ours, targets, theirs in zip(examples, found, answers["targets"], answers["log_probs"], strict=True):
        end = int((targets != models.vocabulary.symbols.pad).sum())
        assert targets[end - len(example) : end - 1].tolist() == list(example.target)
        torch.testing.assert_close(ours, theirs[end - len(example) : end], atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", [*DESIGNS, "unfrozen"])
def test_the_tm_behind_a_gate_is_left_as_it_was_and_the_parts_are_trained(trained, parallel, name):
    before, after = (load_file(trained / each / "weights.safetensors") for each in ("tm", name))
    is_kept = all(torch.equal(values, after[f"tm.{key}"]) for key, values in before.items())
    assert is_kept == (name not in ("flat", "unfrozen"))
    own, tms = (torch.load(trained / f"{each}.pt")["log_probs"] for each in (name, "tm"))
    assert (own - tms).abs().max() > 0.1


def test_a_warm_start_begins_where_the_tm_ended(trained):
    tm, flat = (read_manifest(trained / name).training.curve for name in ("tm", "flat"))
    assert flat[0].perplexity < tm[-1].perplexity < tm[0].perplexity


def run(python, training, kill_at=None, **variables):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-m", "docfuse", "step"], env=ENVIRONMENT | variables, **pipes) as process:
        process.stdin.write(job_text(training))
        process.stdin.close()
        if kill_at:
            next(line for line in process.stdout if kill_at in line)
            process.kill()
        output = process.stdout.read()
    assert kill_at or process.returncode == 0
    return output


def test_a_killed_second_step_ends_as_an_unbroken_one(trained, fairseq_python):
    training = job(trained, "killed", "selected_context")
    run(fairseq_python, training, kill_at="update 30/45")
    assert "resuming after update" in run(fairseq_python, training)
    names = ("killed", "selected_context")
    torch.testing.assert_close(*(load_file(trained / name / "weights.safetensors") for name in names))


def test_two_processes_train_an_architecture_in_bf16(trained, fairseq_python):
    recipe = RECIPE.model_copy(update={"batch": 2048, "updates": 6, "checkpoint_every": 3, "precision": "bf16"})
    run(fairseq_python, job(trained, "two", "han", recipe=recipe), DOCFUSE_GPUS="2")
    assert (
        read_manifest(trained / "two").training.best.perplexity < read_manifest(trained / "tm").training.best.perplexity
    )


def test_on_a_gpu_the_weights_stay_in_fp32():
    setup = TrainingSetup([Path("data")], Path("checkpoints"), RECIPE, True, 1, start=Path("start"))
    arguments = fairseq_arguments(setup, Hardware(gpu=True))
    assert "--amp" in arguments and "--fp16" not in arguments


def test_mixed_precision_removes_the_loss_scale_once(fairseq_python):
    output = subprocess.check_output([fairseq_python, Path(__file__).with_name("amp_step.py")], env=ENVIRONMENT)
    assert list(map(float, output.split()[-2:])) == pytest.approx([3, 0.9])
