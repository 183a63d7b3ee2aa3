import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml

from docfuse.config.site import Cluster, Resources, Storage
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.models.device import choose_device
from docfuse.workflow.failures import Cause, Failures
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
        ("cluster: {gpu_model: 'a100 --exclusive'}", "cluster.gpu_model"),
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


@pytest.mark.parametrize(
    ("variable", "login"), [("HOME", ".cache/huggingface"), ("XDG_CACHE_HOME", "huggingface"), ("HF_HOME", ".")]
)
def test_moving_the_caches_keeps_the_login_to_hugging_face(tmp_path, variable, login):
    os.environ[variable] = str(tmp_path / "home")
    (tmp_path / "home" / login).mkdir(parents=True)
    (tmp_path / "home" / login / "token").write_text("made-up")
    place(Storage(cache="cache"), Layout("e"))
    program = "from huggingface_hub import constants as c; print(open(c.HF_TOKEN_PATH).read(), c.HF_HUB_CACHE)"
    token, models = subprocess.check_output([sys.executable, "-c", program], env=os.environ, text=True).split()
    assert token == "made-up" and Path(models).is_relative_to(tmp_path / ("home" if variable == "HF_HOME" else "cache"))


@pytest.mark.parametrize(
    ("causes", "expected"),
    [
        ([Cause.INTERRUPTION, Cause.CRASH], (16_000, 120)),
        ([Cause.TIME], (16_000, 240)),
        ([Cause.MEMORY], (32_000, 120)),
        ([Cause.MEMORY, Cause.TIME] * 2, (40_000, 300)),
    ],
)
def test_a_retry_asks_for_more_of_what_ran_out_up_to_the_sites_limits(causes, expected):
    requests = Requests(Resources(minutes=300), Cluster(max_memory_mb=40_000), ROOT / "envs")
    requests.failures["decode", "mine"], request = Failures(causes), requests.inference(minutes=120)
    asked = [tuple(request[name]([job], "decode") for name in ("mem_mb", "runtime")) for job in ("mine", "other")]
    assert asked == [expected, (16_000, 120)]


def packages_in(file):
    listed = yaml.safe_load(Path(file).read_text())["dependencies"]
    specs = (spec for entry in listed for spec in (entry["pip"] if isinstance(entry, dict) else [entry]))
    return {spec.replace("==", "=") for spec in specs} - {"pip"}


@pytest.mark.parametrize(
    ("name", "build"), [("fairseq", r"pytorch \1 cuda*"), ("decode", r"torch\1"), ("comet", r"torch\1")]
)
def test_slurm_gets_the_same_environment_with_a_cuda_build(name, build):
    def packages(**cluster):
        return packages_in(Requests(Resources(), Cluster(**cluster), ROOT / "envs").environment(name))

    local = packages()
    os.environ["DOCFUSE_SCHEDULER"] = "slurm"
    assert packages() == {re.sub("^pytorch([>=].*)", build, package) for package in local} != local
    assert packages(cuda=None) == local


def test_every_package_of_an_environment_has_an_upper_bound_and_transformers_a_torch_that_it_accepts():
    for packages in map(packages_in, (ROOT / "envs").rglob("*.yaml")):
        assert all(re.search(r"<|\w=", package) for package in packages)
        if any(package.startswith("transformers") for package in packages):
            assert packages & {"pytorch=2.10.0", "torch=2.10.0"}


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
