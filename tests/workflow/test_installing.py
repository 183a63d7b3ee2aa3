"""docfuse outside its checkout."""

import shutil
import subprocess
import sys
import sysconfig

import pytest
import yaml

from support import CONDA_PREFIX, ROOT, build_environments, read_tsv, shipped, user_environment


def run(*command, **options):
    result = subprocess.run(command, env=user_environment(), text=True, capture_output=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a repository that holds the checkout's files as they are now."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "results", "__pycache__"))
    for command in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "test"]):
        run("git", *command, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
@pytest.mark.slow
def test_an_installed_copy_translates_and_runs_the_workflow(tmp_path, models, package):
    """The new environment borrows its dependencies from this one, which saves minutes and gigabytes."""
    build_environments()
    run(sys.executable, "-m", "venv", "--without-pip", venv := tmp_path / "venv")
    (site,) = venv.glob("lib/*/site-packages")
    run(
        sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", package(tmp_path / "from")
    )
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (venv / "conda").symlink_to(f"{sys.prefix}/conda")
    (work := tmp_path / "work").mkdir()

    assert run(venv / "bin/docfuse", "translate", "--tm", models["tm"], input="A\n\nB\n", cwd=work).count("\n") == 3
    run(venv / "bin/docfuse", "run", "table10", "--conda-prefix", CONDA_PREFIX, cwd=work)
    assert read_tsv(work / "results/demo/tables/table10.tsv")[0]["value"] == "1500"
    (link,) = work.glob(".snakemake/docfuse/*/docfuse")
    assert link.resolve() == site / "docfuse"


@pytest.mark.slow
def test_another_snakefile_uses_the_workflow_as_a_module(tmp_path):
    build_environments()
    shutil.copy(ROOT / "examples/module.smk", tmp_path / "Snakefile")
    (tmp_path / "docfuse.yaml").write_text(yaml.safe_dump(shipped("demo")))
    command = (sys.executable, "-m", "snakemake", "--sdm", "conda", "--conda-prefix", CONDA_PREFIX, "--cores", "1")
    run(*command, cwd=tmp_path)
    assert "1500" in (tmp_path / "summary.md").read_text()
    assert read_tsv(tmp_path / "results/demo/scores.tsv")
