"""The rules as Snakemake sees them, and each internal of Snakemake that we rely on. No job needs conda here."""

import os
import re
import shutil
import subprocess
import sys
import tarfile

import pytest

from docfuse.workflow.takeover import claim
from support import ROOT, planned, user_environment

EVERYTHING = ROOT / "tests/released/everything.yaml"
INTERNALS = """
assert workflow.is_main_process and workflow.overwrite_configfiles and workflow.configfiles
assert workflow.deployment_settings.conda_prefix is None and workflow.execution_settings is None

import inspect
from snakemake.deployment.conda import Conda
assert list(inspect.signature(Conda.shellcmd).parameters) == ["self", "env_address", "cmd"] and Conda.bin_path

def planning(wildcards):
    workflow.iocache.clear()
    print("will run:", workflow.execution_settings is not None and not workflow.dryrun)
    return []

rule one:
    input: planning

assert workflow.is_rule("one") and not workflow.is_rule("two")

onstart:
    print("limit:", workflow.scheduler.job_rate_limiter.max_jobs, workflow.scheduler.job_rate_limiter.timespan)
"""


def snakemake(folder, *arguments, snakefile=ROOT / "Snakefile", config=EVERYTHING):
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", snakefile, "--configfile", config, "-c1"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(command, cwd=folder, env=user_environment(), **options).stdout


@pytest.mark.parametrize(("flag", "runs"), [("--force", True), ("--dry-run", False), ("--summary", False)])
def test_the_internals_that_we_use_are_where_they_were(tmp_path, flag, runs):
    (tmp_path / "Snakefile").write_text(INTERNALS)
    output = snakemake(tmp_path, flag, snakefile=tmp_path / "Snakefile")
    assert f"will run: {runs}" in output and f"will run: {not runs}" not in output
    assert ("limit: 100 1" in output) == runs


@pytest.mark.parametrize(
    ("flags", "locks"),
    [
        ([], True),
        (["--report", "r.zip", "--report-after-run"], True),
        (["--delete-all-output"], True),
        (["-n"], False),
        (["--report", "r.zip"], False),
        (["--summary"], False),
    ],
)
def test_only_a_snakemake_that_changes_results_needs_the_lock(tmp_path, flags, locks):
    held = claim(tmp_path / ".snakemake/docfuse", "all")
    output = snakemake(tmp_path, "results/all/a/planted/mono.de", *flags)
    assert held and ("another Snakemake is running" in output) == locks
    assert locks or "planted/mono.de" in output


def test_a_run_that_is_refused_leaves_the_storage_links_alone(tmp_path):
    held, link = claim(tmp_path / ".snakemake/docfuse", "all"), tmp_path / "results/all"
    link.parent.mkdir()
    link.symlink_to(tmp_path / "first")
    output = snakemake(tmp_path, "table10", "--config", f"storage={{results: {tmp_path}/second}}")
    assert held and "another Snakemake is running" in output and link.readlink() == tmp_path / "first"


@pytest.mark.slow
def test_a_released_experiment_is_adopted_and_then_judged_by_content(tmp_path):
    def dry_run(*arguments):
        return snakemake(tmp_path, *arguments, "-n", config=ROOT / "tests/released/stored.yaml")

    with tarfile.open(ROOT / "tests/released/version1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    output = dry_run("results/stored/t/testsets/test.jsonl")
    assert "Nothing to be done" in output and output.count("docfuse: note: an environment") == 1

    for path in (tmp_path / "models").rglob("*"):
        os.utime(path)
    status = (weights := tmp_path / "models/doc_repair/weights.safetensors").stat()
    weights.write_bytes((tmp_path / "models/tm/weights.safetensors").read_bytes())
    os.utime(weights, (0, 0))
    assert weights.stat().st_size == status.st_size
    jobs = planned(dry_run("stored"))
    assert len(jobs) == 5 and all("/repaired/" in output or rule == "write_table" for rule, output in jobs)

    # The Snakemake inside a cluster job reads no data, even if it could find no remembered checksum.
    shutil.rmtree(memory := tmp_path / ".snakemake/docfuse/checksums")
    flags = ["--force", "--mode", "remote", "--allowed-rules", "decode"]
    inner = dry_run("results/stored/t/translations/repaired/test.txt", *flags)
    assert [rule for rule, _ in planned(inner)] == ["decode"] and not memory.exists()


def test_a_result_that_is_older_than_the_one_it_was_made_from_is_made_again(tmp_path):
    """Snakemake must not keep it for having seen the same bytes before, since the report would leave it out."""
    shutil.copytree(ROOT / "profiles", tmp_path / "profiles")
    (tmp_path / "Snakefile").write_text('rule copy:\n    input: "a"\n    output: "b"\n    shell: "cp a b"\n')
    for _ in range(2):
        (tmp_path / "a").write_text("small")
        assert planned(snakemake(tmp_path, "b", snakefile=tmp_path / "Snakefile")) == [("copy", "b")]


def test_each_rule_says_which_rules_feed_it(tmp_path):
    targets = ["report", "rivals", "discourse", "context_ablation", "preflight", "report_so_far", "translate"]
    graph = snakemake(tmp_path, *targets, "--rulegraph", "--config", "translate={input: ., system: lm_static}")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    text = "".join(path.read_text() for path in (ROOT / "rules").glob("*.smk"))
    inputs = dict(re.findall(r"(?s)\nrule (\w+):.*?input:(.*?)output:", text))
    said = {
        (maker, rule)
        for rule, block in inputs.items()
        for maker in re.findall(r"\w+", "".join(re.findall("#.*", block)))
    }
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph) if names[b] in inputs}
    assert inputs.keys() <= set(names.values()) and len(edges) > 60
    assert edges - said == set()
    assert {maker for maker, _ in said} - inputs.keys() == {"from", "or", "the", "user"}
