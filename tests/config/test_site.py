import os
import re
from pathlib import Path

import pytest
import torch
import yaml

from docfuse.config.site import Cluster, Resources, Storage
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.models.device import choose_device
from docfuse.workflow.layout import Layout
from docfuse.workflow.resources import Requests
from docfuse.workflow.site import check_keys_are_unique, place, with_site
from support import ROOT, shipped


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"PROJECT": str(tmp_path / "project")})


def test_the_shipped_site_file_holds_the_defaults_and_a_config_overrides_it():
    os.environ["DOCFUSE_SITE"] = str(ROOT / "slurm/site.yaml")
    config = load_config(with_site(shipped("demo") | {"resources": {"minutes": 5}}))
    assert (config.cluster, config.storage, config.resources) == (Cluster(), Storage(), Resources(minutes=5))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clutser: {}", "did you mean 'cluster'"),
        ("cluster: {acount: x}", "did you mean 'account'"),
        ("storage: {scratch: $UNSET/x}", "storage.scratch: it names a variable that is not set"),
        ("cluster: [", "cannot read"),
        ("cluster: x", "must hold the sections"),
    ],
)
def test_a_mistake_in_the_site_file_is_named(text, message):
    Path("slurm").mkdir()
    Path("slurm/site.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_config(with_site(shipped("demo")))


def test_a_url_with_a_login_is_refused_without_showing_it():
    with pytest.raises(UserError, match="must not contain a login") as refusal:
        load_config(shipped("demo") | {"data": {"x": {"url": "https://me:secret@127.0.0.1/x"}}})
    assert "secret" not in str(refusal.value)


def test_storage_is_linked_and_a_purged_folder_made_again(tmp_path):
    storage, layout = Storage(results="$PROJECT/kept", scratch="work", cache="cache"), Layout("e")
    place(storage, layout)
    (tmp_path / "work/e.scratch").rmdir()
    place(storage, layout)
    assert Path(layout.root).resolve() == tmp_path / "project/kept/e"
    assert Path(layout.scratch).resolve(strict=True) == tmp_path / "work/e.scratch"
    assert os.environ["CONDA_PKGS_DIRS"] == str(tmp_path / "cache/conda")


def test_results_in_the_way_of_a_link_are_left_alone():
    Path("results/e").mkdir(parents=True)
    Path("results/e/model").write_text("weeks of work")
    with pytest.raises(UserError, match="move that folder to"):
        place(Storage(results="elsewhere"), Layout("e"))
    assert Path("results/e/model").read_text() == "weeks of work"


def test_retries_ask_for_more_up_to_the_sites_limits():
    request = Requests(Resources(minutes=300), Cluster(max_memory_mb=40_000), ROOT / "envs").inference(minutes=120)
    assert [[request[name](None, attempt) for attempt in (1, 2, 3)] for name in ("mem_mb", "runtime")] == [
        [16_000, 32_000, 40_000],
        [120, 240, 300],
    ]


@pytest.mark.parametrize("name", ["fairseq", "decode", "comet"])
def test_slurm_gets_the_same_environment_with_a_cuda_build(name):
    def packages(**cluster):
        file = Requests(Resources(), Cluster(**cluster), ROOT / "envs").environment(name)
        listed = yaml.safe_load(Path(file).read_text())["dependencies"]
        specs = (spec for entry in listed for spec in (entry["pip"] if isinstance(entry, dict) else [entry]))
        return {spec.replace("==", "=") for spec in specs} - {"pip"}

    local = packages()
    os.environ["DOCFUSE_SCHEDULER"] = "slurm"
    assert packages() == {re.sub("^pytorch(.*)", r"pytorch \1 cuda*", package) for package in local} != local
    assert packages(cuda=None) == local


def test_a_job_that_was_given_a_gpu_does_not_fall_back_to_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device().type == "cpu"
    os.environ["DOCFUSE_NEEDS_GPU"] = "1"
    with pytest.raises(UserError, match="asked for a GPU"):
        choose_device()


def test_a_repeated_key_is_refused_and_a_merged_one_is_not(tmp_path):
    (path := tmp_path / "a.yaml").write_text("a: &a {x: 1}\nb: {<<: *a, x: 2}\n")
    check_keys_are_unique(path)
    path.write_text("tuning:\n  beam: 4\n  beam: 5\n")
    with pytest.raises(UserError, match="'beam' is set on line 2 and again on line 3"):
        check_keys_are_unique(path)
