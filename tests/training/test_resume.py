"""Paid-for compute is never lost or redone."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from docfuse.corpus.documents import write_documents
from docfuse.models.manifest import read_manifest
from docfuse.subwords.learning import save_vocabulary
from docfuse.testsets.passages import Passage, write_passages
from docfuse.training.recipes import Recipe
from docfuse.workflow.steps import job_text
from docfuse.workflow.steps.binarise import BinariseJob
from docfuse.workflow.steps.train import TrainJob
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


class Training:
    def __init__(self, python, folder):
        self.python, self.folder = python, folder

    def binarise(self, name, documents):
        write_documents(text := self.folder / f"{name}.tsv", documents)
        files = {"vocabulary": self.folder / "vocabulary", "valid": self.folder / "valid.jsonl", "sentences": [text]}
        settings = {"sides": (0, 1), "context": 0, "max_positions": 256, "shard_examples": 50, "no_larger_than": None}
        BinariseJob(output=self.folder / name, documents=[], **files, **settings).run()

    @contextmanager
    def start(self, name, recipe=RECIPE, data="data", program=("-m", "docfuse", "step")):
        job = TrainJob(
            output=self.folder / name,
            data=self.folder / data,
            vocabulary=self.folder / "vocabulary",
            recipe=recipe,
            recipe_is_for=None,
            seed=1,
            source_language="en",
            target_language="de",
            context=0,
            checkpoints=str(self.folder / f"{name}.checkpoints"),
            trained=str(self.folder / f"{name}.trained"),
        )
        environment = {**os.environ, "PYTHONPATH": str(ROOT / "workflow_scripts"), "OMP_NUM_THREADS": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([self.python, *program], env=environment, **pipes) as process:
            process.stdin.write(job_text(job))
            process.stdin.close()
            yield process

    def finish(self, name, *arguments, **options):
        with self.start(name, *arguments, **options) as process:
            output = process.stdout.read()
        assert process.returncode == 0
        return output

    def kill_at(self, text, name, **options):
        with self.start(name, **options) as process:
            line = next(line for line in process.stdout if text in line)
            process.kill()
        return line


@pytest.fixture(scope="module")
def training(fairseq_python, tmp_path_factory, vocabulary, parallel):
    training = Training(fairseq_python, tmp_path_factory.mktemp("training"))
    save_vocabulary(vocabulary, training.folder / "vocabulary")
    write_passages(training.folder / "valid.jsonl", map(Passage.of, parallel[30:60]))
    training.binarise("data", parallel[:3] * 6)  # so little that it overfits, in several shards
    training.binarise("other data", parallel[:120])
    return training


def test_a_killed_training_ends_as_an_unbroken_one_and_is_not_repeated(training):
    folder = training.folder
    assert len(list(folder.glob("data/*/train.*.src.idx"))) > 1
    assert "update 120/120, validation perplexity" in training.finish("whole")
    training.kill_at("update 60/120", "killed")  # just as its checkpoint is written
    assert not (folder / "killed").exists()
    (checkpoints,) = (folder / "killed.checkpoints").iterdir()
    for name in ("checkpoint_1_60.pt.tmp", ".checkpoint_last.pt.1.part"):  # wherever in the writing the kill fell
        (checkpoints / name).write_bytes((checkpoints / "checkpoint_last.pt").read_bytes()[:999])

    # Another rate or other data starts afresh, and leaves these checkpoints alone.
    for change in ({"recipe": RECIPE.model_copy(update={"learning_rate": 0.02})}, {"data": "other data"}):
        assert "starting" in training.kill_at("killed: ", "killed", **change)
    assert "resuming after update" in training.finish("killed")

    whole, resumed = (read_manifest(folder / name).training for name in ("whole", "killed"))
    assert resumed == whole
    assert whole.best == min(whole.curve, key=lambda point: point.perplexity) != whole.curve[-1]
    torch.testing.assert_close(*(load_file(folder / name / "weights.safetensors") for name in ("whole", "killed")))

    assert not checkpoints.exists()
    shutil.rmtree(folder / "killed")  # as Snakemake does before it runs a job again
    assert training.finish("killed").endswith("already trained\n")
    assert read_manifest(folder / "killed").training == whole


def test_out_of_memory_training_goes_on_from_its_checkpoint_in_smaller_parts(training):
    recipe = RECIPE.model_copy(update={"batch": 4096, "updates": 6, "checkpoint_every": 2})
    program = (Path(__file__).with_name("small_gpu.py"), "1100", "2")
    training.binarise("long", [[(" ".join(["alt"] * 40),) * 2] * 40])
    lines = training.finish("small", recipe, "long", program).splitlines()
    events = [line.split(": ", 1)[1].split(",")[0] for line in lines]
    assert events == [
        *("starting", "update 2/6", "out of memory; going on with 2048 subwords at once", "resuming after update 2"),
        *("out of memory; going on with 1024 subwords at once", "resuming after update 2", "update 4/6", "update 6/6"),
    ]


def test_a_purged_best_checkpoint_does_not_stop_the_training(training):
    training.kill_at("update 90/120", "purged")
    next(training.folder.glob("purged.checkpoints/*/checkpoint_best.pt")).unlink()
    assert "best checkpoint is gone" in training.finish("purged")
    assert read_manifest(training.folder / "purged").training.best.updates >= 60


def test_bf16_learns_what_fp32_does_in_other_arithmetic(training):
    for precision in ("fp32", "bf16"):
        training.finish(precision, RECIPE.model_copy(update={"updates": 30, "precision": precision}), "other data")
    exact, rounded = (read_manifest(training.folder / name).training.best.perplexity for name in ("fp32", "bf16"))
    weights = [load_file(training.folder / name / "weights.safetensors") for name in ("fp32", "bf16")]
    assert rounded == pytest.approx(exact, rel=0.1)
    assert not all(torch.equal(values, weights[1][name]) for name, values in weights[0].items())


def test_a_diverged_training_ends_with_a_message(training):
    with training.start("diverged", RECIPE.model_copy(update={"learning_rate": 1e30})) as process:
        last = process.stdout.read().splitlines()[-1]
    assert (
        process.returncode == 1 and last.startswith("docfuse: error:") and "lower its recipe's `learning_rate`" in last
    )
