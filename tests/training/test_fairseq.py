"""fairseq is the oracle: the same data, log-probabilities and beam output."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import torch

from docfuse.api import load_system
from docfuse.models.fairseq.weights import convert_weights
from docfuse.models.manifest import Manifest, Training
from docfuse.models.native.folder import save_model
from docfuse.search.forced import force, passage_examples
from docfuse.search.settings import BeamSettings
from docfuse.subwords.packing import Packer
from docfuse.testsets.passages import Passage
from docfuse.training.arguments import Hardware, TrainingSetup, fairseq_arguments
from docfuse.training.binary import examples, write_dictionaries, write_split
from docfuse.training.recipes import Recipe
from support import ROOT, beam_search

# Whether it translates, its context, pre-norm, and its tying.
CASES = {
    "tm pre-norm tied": (True, 0, True, "all"),
    "tm post-norm tied": (True, 0, False, "all"),
    "tm pre-norm untied": (True, 0, True, "none"),
    "tm post-norm untied": (True, 0, False, "none"),
    "document tm": (True, 2, False, "output"),
    "document lm pre-norm tied": (False, 2, True, "all"),
    "lm post-norm untied": (False, 0, False, "none"),
}


def recipe(name):
    return Recipe(layers=2, width=32, feed_forward=48, heads=4, dropout=0, pre_norm=CASES[name][2], tied=CASES[name][3])


@pytest.fixture(scope="module")
def oracle(fairseq_python, tmp_path_factory, vocabulary, parallel):
    folder, cases = tmp_path_factory.mktemp("oracle"), []
    for name, (translates, context, *_) in CASES.items():
        sides = (0, 1) if translates else (1,)
        (data := folder / name).mkdir()
        packer = Packer(vocabulary)
        write_split([data], "train", examples(parallel, packer, sides, context, 1024), len(sides), packer)
        write_dictionaries(data, len(vocabulary))
        cases.append(
            {"data": str(data), "recipe": dict(recipe(name)), "translates": translates, "output": f"{data}.pt"}
        )
    command = [fairseq_python, Path(__file__).with_name("fairseq_oracle.py")]
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "workflow_scripts")}
    subprocess.run(command, input=json.dumps(cases), text=True, env=environment, check=True)

    def load(name):
        (translates, context, *_), answers = CASES[name], torch.load(folder / f"{name}.pt")
        architecture = recipe(name).architecture(translates)
        manifest = Manifest(
            source_language="en" if translates else None,
            target_language="de",
            context=context,
            architecture=architecture,
            training=Training(seed=1, label_smoothing=0.1),
            vocabulary=vocabulary.table,
        )
        save_model(model := folder / "model", manifest, vocabulary, convert_weights(answers["weights"], architecture))
        system = load_system(model) if translates else load_system(None, model)
        return system, list(passage_examples(system.models, map(Passage.of, parallel[:4])))[:20], answers

    return load


@pytest.mark.parametrize("name", CASES)
def test_log_probabilities_are_fairseqs(oracle, name):
    system, sentences, answers = oracle(name)
    predictions, tokens, _ = force(system.models, sentences)
    (prediction,) = predictions.values()
    for row, sentence in enumerate(sentences):
        # fairseq scores the whole training window, whose last sentence is ours.
        end = int((answers["targets"][row] != system.models.vocabulary.symbols.pad).sum())
        last = slice(end - len(sentence), end)
        assert answers["targets"][row, last].tolist() == tokens[row, : len(sentence)].tolist()
        ours = prediction.log_probs[row, : len(sentence)].cpu()
        torch.testing.assert_close(ours, answers["log_probs"][row, last], atol=1e-4, rtol=0)


@pytest.mark.parametrize("beam", [1, 4, 12])
@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("tm")])
def test_beam_output_is_fairseqs_under_its_stopping_rule(oracle, name, beam):
    system, sentences, answers = oracle(name)
    settings = BeamSettings(beam=beam, stopping="fairseq", max_length_ratio=0, max_length_extra=14)
    found = beam_search(system, [sentence.prompt for sentence in sentences], settings)
    tokens, scores = zip(*answers["beams"][beam], strict=True)
    assert [[*best.sentences[0], 2] for best in found] == list(tokens)
    assert [best.score for best in found] == pytest.approx(scores, abs=1e-4)
    assert len(set(map(len, tokens))) > 1


@pytest.mark.parametrize("gpus", [1, 2, 3, 8])
@pytest.mark.parametrize("most", [12_000, 3000, 1])
@pytest.mark.parametrize("size", [22_000, 90_000])
def test_the_batch_is_the_recipes_on_any_gpus(gpus, most, size):
    run = TrainingSetup([Path("d")], Path("c"), Recipe(batch=size), False, 1)
    arguments = fairseq_arguments(run, Hardware(gpus, gpu=True, most_subwords=most))
    values = dict(argument[2:].split("=") for argument in arguments if "=" in argument)
    subwords, accumulated, processes = (int(values[n]) for n in ("max-tokens", "update-freq", "distributed-world-size"))
    assert subwords * accumulated * processes == pytest.approx(size, rel=0.001)
    assert processes == gpus and 1024 <= subwords <= max(most, 2048) and "--fp16" in arguments
