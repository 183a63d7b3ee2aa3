"""A converted model is kept, gives the same scores from the cache, and is never used once it is out of date."""

import os
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

from docfuse.api import Request, Translator, Usage, load_system
from docfuse.models.huggingface import hub
from docfuse.models.huggingface.conversion import convert
from docfuse.search.forced import make_example, sentence_scores
from docfuse.search.settings import BeamSettings

PAIR = (["Everyone is here."], ["Alle sind hier."])


@pytest.fixture
def model(pretrained, tmp_path, monkeypatch):
    monkeypatch.setattr("docfuse.models.huggingface.converted.cache_folder", lambda: tmp_path / "cache")
    return shutil.copytree(pretrained("t5"), tmp_path / "t5")


def score(folder):
    system = load_system(folder, usage=Usage(target_language="de"))
    return sentence_scores(system, [make_example(system.models, *PAIR)])[0]


def test_the_second_run_needs_no_transformers(model, monkeypatch):
    first = score(model)
    monkeypatch.setattr(hub, "library", None)
    assert score(model) == first


@pytest.mark.parametrize("name", ["weights.safetensors", "manifest.json", "subwords.model"])
def test_a_damaged_entry_is_made_again(model, monkeypatch, name):
    first = score(model)
    (file,) = model.parent.glob(f"cache/converted/*/{name}")
    file.write_bytes(file.read_bytes()[:-40])
    assert score(model) == first
    monkeypatch.setattr(hub, "library", None)
    assert score(model) == first


def test_new_weights_with_the_old_size_and_date_replace_the_entry(model):
    first, file = score(model), model / "model.safetensors"
    before = file.stat()
    save_file({name: 0.5 * values for name, values in load_file(file).items()}, file, {"format": "pt"})
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size and score(model) != pytest.approx(first)
    assert len(list(model.parent.glob("cache/converted/*"))) == 1


@pytest.mark.parametrize("stage", ["hub.read_settings", "model.convert"])
def test_a_job_that_converts_more_slowly_leaves_the_first_ones_entry_alone(model, monkeypatch, stage):
    """A third job may have mapped the weights, and on a network file system it would die if they were replaced."""
    target, links = f"docfuse.models.huggingface.{stage}", model.parent / "links"
    original = hub.read_settings if stage.startswith("hub") else convert

    def overtaken(*arguments):
        monkeypatch.setattr(target, original)
        score(model)
        shutil.copytree(*model.parent.glob("cache/converted/*"), links, copy_function=os.link)
        return original(*arguments)

    monkeypatch.setattr(target, overtaken)
    score(model)
    assert {file.stat().st_nlink for file in links.iterdir()} == {2}


@pytest.mark.parametrize(("host", "entries"), [("first", 1), ("second", 2)])
def test_only_the_host_that_made_an_entry_finds_its_model_gone(model, monkeypatch, host, entries):
    """A cluster's nodes share the cache, but each may keep the model on a disk of its own."""
    monkeypatch.setattr("platform.node", lambda: "first")
    first = score(model)
    monkeypatch.setattr("platform.node", lambda: host)
    assert score(model.rename(model.with_name("moved"))) == first
    assert len(list(model.parent.glob("cache/converted/*"))) == entries


def test_a_cache_that_cannot_be_written_costs_only_time(model, pretrained):
    (model.parent / "cache").write_text("a file where the folder should be")
    assert score(model) == score(pretrained("t5"))


def test_a_downloaded_model_starts_without_the_network_or_slow_imports(model, tmp_path, monkeypatch):
    repository = tmp_path / "hub/models--ours--t5"
    shutil.copytree(model, repository / "snapshots/abc")
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("abc")
    monkeypatch.setattr("docfuse.models.huggingface.converted.cache_folder", lambda: tmp_path / "docfuse")
    score(repository / "snapshots/abc")
    program = """
import sys
from docfuse.cli.main import main
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit("the network"))
assert main(["translate", "--tm", "ours/t5", "--beam", "1"]) == 0
assert not {"transformers", "sacremoses", "pandas", "httpx"} & set(sys.modules)
"""
    places = {"HF_HUB_CACHE": str(tmp_path / "hub"), "XDG_CACHE_HOME": str(tmp_path), "DOCFUSE_KERNELS": "0"}
    done = subprocess.run(
        [sys.executable, "-c", program], input="Hello.\n", text=True, capture_output=True, env=os.environ | places
    )
    assert done.returncode == 0 and done.stdout.count("\n") == 1, done.stderr


def test_int8_is_not_misled_by_huge_weights_that_all_subwords_share(pretrained, tmp_path):
    """Real T5 models have such weights in their output layer. They move all logits alike, so they must not matter."""
    folder = shutil.copytree(pretrained("flan-t5"), tmp_path / "shifted")
    weights = load_file(folder / "model.safetensors")
    weights["lm_head.weight"][:, :2] += torch.tensor([64.0, -32.0])
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    settings = BeamSettings(beam=1, precision="int8", max_length_ratio=0, max_length_extra=4)
    systems = (load_system(each, usage=Usage(target_language="de")) for each in (pretrained("flan-t5"), folder))
    lines = ["Everyone is here.", "Good evening, Ben!", "Can you stay today?"]
    plain, shifted = (list(Translator(system, settings).translate([Request(lines)])) for system in systems)
    assert plain == shifted
