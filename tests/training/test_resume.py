"""Paid-for compute is never lost or redone."""

import os
import subprocess
from contextlib import contextmanager

import pytest
import torch
from safetensors.torch import load_file

from docfuse.corpus.documents import write_documents
from docfuse.corpus.testsets import Passage, write_passages
from docfuse.experiment.jobs import BinariseJob, TrainJob
from docfuse.experiment.recipes import Recipe
from docfuse.models.manifest import read_manifest
from docfuse.stages import binarise
from docfuse.subwords.learning import save_vocabulary
from support import ROOT

RECIPE = Recipe(
    layers=1,
    width=32,
    feed_forward=32,
    heads=2,
    batch=256,
    updates=120,
    warmup=10,
    learning_rate=0.01,
    checkpoint_every=30,
)


@pytest.fixture(scope="module")
def training(fairseq_python, tmp_path_factory, vocabulary, parallel):
    folder = tmp_path_factory.mktemp("training")
    save_vocabulary(vocabulary, folder / "vocabulary")
    write_documents(folder / "train.tsv", parallel[:3])  # so little that it overfits
    write_passages(folder / "valid.jsonl", map(Passage.of, parallel[30:60]))
    common = {"vocabulary": folder / "vocabulary", "context": 0}
    texts = {"documents": [], "sentences": [folder / "train.tsv"], "valid": folder / "valid.jsonl"}
    binarise.run(
        BinariseJob(output=folder / "data", no_larger_than=None, sides=(0, 1), max_positions=256, **texts, **common)
    )

    @contextmanager
    def start(name, recipe=RECIPE):
        job = TrainJob(
            output=folder / name,
            data=folder / "data",
            recipe=recipe,
            recipe_is_for=None,
            seed=1,
            source_language="en",
            target_language="de",
            checkpoints=str(folder / f"{name}.checkpoints"),
            **common,
        )
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "workflow_scripts"), "OMP_NUM_THREADS": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([fairseq_python, "-m", "docfuse", "stage"], env=environment, **pipes) as process:
            process.stdin.write(job.model_dump_json())
            process.stdin.close()
            yield process

    def finish(name, recipe=RECIPE):
        with start(name, recipe) as process:
            output = process.stdout.read()
        assert process.returncode == 0
        return output

    return folder, start, finish


def test_a_killed_training_ends_as_an_unbroken_one_and_is_not_repeated(training):
    folder, start, finish = training
    assert "update 120/120, validation perplexity" in finish("whole")
    with start("killed") as process:
        next(line for line in process.stdout if "update 60/120" in line)  # just as its checkpoint is written
        process.kill()
    assert not (folder / "killed").exists()
    assert "resuming after update" in finish("killed")

    whole, resumed = (read_manifest(folder / name).training for name in ("whole", "killed"))
    assert resumed == whole
    assert whole.best == min(whole.curve, key=lambda point: point.perplexity) != whole.curve[-1]
    torch.testing.assert_close(*(load_file(folder / name / "weights.safetensors") for name in ("whole", "killed")))

    assert finish("killed").endswith("already trained\n")
    assert "starting" in finish("killed", RECIPE.model_copy(update={"learning_rate": 0.02}))
