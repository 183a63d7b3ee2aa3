"""The settings that follow the paper more closely, or rescue a training. Their defaults change no result."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import torch

from docfuse.api import load_system
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.files import write_json
from docfuse.search.forced import make_example
from docfuse.search.settings import LearnedScales
from docfuse.search.system import System, untrained_rule
from docfuse.subwords.learning import save_vocabulary
from docfuse.training import trainer
from docfuse.training.arguments import Hardware, TrainingSetup, fairseq_arguments
from docfuse.training.binary import SUMMARY
from docfuse.training.recipes import Fitting, Recipe
from docfuse.tuning import learning
from docfuse.workflow.plan.experiment import Plan
from support import ROOT, shipped


def setup_of(folder, **recipe):
    return TrainingSetup([folder], folder, Recipe(**recipe), True, 1)


def jobs_with(tuning=None, **task):
    settings = shipped("demo") | {"systems": ["baseline", "lm_learned", "bt"]}
    settings["tuning"] |= tuning or {}
    for name, section in task.items():
        settings["task_settings"]["demo"][name] = section
    plan = Plan(load_config(settings))
    assert plan.cells
    return {str(path).removeprefix("results/demo/demo/"): job for path, job in plan.graph.jobs.items()}


@pytest.fixture(scope="module")
def usual():
    return jobs_with()


def changed(jobs, usual, step):
    return {name for name, job in jobs.items() if job.step == step and job.lineage != usual[name].lineage}


def test_only_fp16_on_a_gpu_asks_fairseq_for_it(tmp_path):
    asked = [
        (precision, gpu)
        for precision in ("fp16", "bf16", "fp32")
        for gpu in (True, False)
        if "--fp16" in fairseq_arguments(setup_of(tmp_path, precision=precision), Hardware(gpu=gpu))
    ]
    assert asked == [("fp16", True)] and "precision" not in Recipe().identity()


@pytest.mark.parametrize(
    "kind", [FloatingPointError, lambda text: torch.multiprocessing.ProcessRaisedException(text, 0, 0)]
)
def test_a_collapsed_loss_scale_is_a_message_that_names_the_setting(tmp_path, monkeypatch, kind):
    def collapse(*_):
        raise kind("Minimum loss scale reached (0.0001). Your loss is probably exploding.")

    monkeypatch.setattr(trainer, "_launch", collapse)
    with pytest.raises(UserError, match=r"tm diverged .* `precision` to bf16 or fp32"):
        trainer._attempt(setup_of(tmp_path), "tm", Hardware(gpu=True))


def test_fitting_like_the_tm_takes_the_steps_of_fairseqs_optimiser(fairseq_python):
    shared = {"updates": 30, "warmup": 8, "learning_rate": 0.1}
    recipes = [shared | {"weight_decay": 0.1}, shared | {"linear_decay": True, "clip_norm": 20}]
    command = [fairseq_python, Path(__file__).with_name("fairseq_adam.py")]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "workflow_scripts")}
    printed = subprocess.check_output(command, input=json.dumps(recipes), env=environment, text=True)
    for recipe, expected in zip(recipes, json.loads(printed.splitlines()[-1]), strict=True):
        point, fitting = (
            torch.nn.Parameter(torch.tensor([1.0, -2.0, 3.0])),
            Fitting(like_tm=True).beside(Recipe(**recipe)),
        )
        list(learning.descend([point], lambda point=point: (point**4).sum(), fitting))
        assert point.tolist() == pytest.approx(expected, abs=1e-5)


def test_a_batch_that_is_taken_in_parts_learns_the_same_scales(models, parallel, monkeypatch):
    ensemble = load_system(models["tm"], models["lm"], models["ilm"], device="cpu").models
    examples = [make_example(ensemble, [source], [target]) for source, target in parallel[0]]

    def fitted():
        torch.manual_seed(1)
        system = System(ensemble, untrained_rule(ensemble, LearnedScales(restricted=False, per_subword=False)))
        losses = learning.fit_rule(system, examples, Fitting(updates=5, batch=50))
        return losses + [value for values in system.rule.parameters() for value in values.flatten().tolist()]

    whole = fitted()
    monkeypatch.setattr(learning, "_MOST_SUBWORDS", 16)
    assert fitted() == pytest.approx(whole, abs=1e-5)


def test_like_tm_reruns_only_learned_scales_with_the_tasks_own_recipe(usual):
    jobs = jobs_with({"learning": {"like_tm": True}})
    assert "scales/lm_learned" in changed(jobs, usual, "tune") and not changed(jobs, usual, "train")
    fitting, recipe = jobs["scales/lm_learned"].plan.fitting, jobs["models/tm"].recipe
    assert (fitting.updates, fitting.batch, fitting.warmup) == (recipe.updates, recipe.batch, recipe.warmup)


@pytest.mark.parametrize(("count_copies", "growth"), [(True, 12), (False, 7)])
def test_training_on_a_mix_grows_with_or_without_the_oversampled_copies(
    tmp_path, monkeypatch, vocabulary, usual, count_copies, growth
):
    """300 parallel and 1,800 synthetic sentences make a mix of 3,600."""
    settings = shipped("demo")["task_settings"]["demo"].get("back_translation", {})
    jobs = jobs_with(back_translation=settings | {"count_copies": count_copies})
    mixed = {name for name, job in jobs.items() if job.step == "train" and job.recipe_is_for}
    assert changed(jobs, usual, "train") == (set() if count_copies else mixed)
    monkeypatch.chdir(tmp_path)
    job, trained = jobs[min(mixed)], []
    save_vocabulary(vocabulary, job.vocabulary)
    write_json(job.data / SUMMARY, {"train": 3600, "shards": 1, "sha256": ""})
    write_json(job.recipe_is_for, {"sentences": 300})
    write_json(Path("results/demo/demo/synthetic/mono.tsv.json"), {"sentences": 1800})
    monkeypatch.setattr(trainer, "train", lambda setup, *_: trained.append(setup.recipe.updates))
    monkeypatch.setattr("docfuse.workflow.steps.train._export", lambda *arguments: arguments[-1].mkdir(parents=True))
    job.run()
    assert trained == [growth * job.recipe.updates]
