"""Which failures are retried, and the internals of Snakemake that deciding it relies on. No job needs SLURM here."""

import inspect
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import snakemake_executor_plugin_slurm as plug_in

from docfuse.workflow.failures import Cause, Failures, cause_of, last_saved
from docfuse.workflow.slurm import gpu_flags
from docfuse.workflow.steps.train import TrainJob
from docfuse.workflow.steps.tune import GridShardJob
from support import ROOT, user_environment

TIME, MEMORY, INTERRUPTION, MISTAKE, CRASH = Cause
SNAKEFILE = """
from docfuse.workflow.snakemake import Session
session = Session(workflow, config)

rule fail:
    output: "{name}.out"
    log: "{name}.log"
    shell: "echo {wildcards.name} >> attempts; cp {wildcards.name}.says {log}; exit 1"

onstart:
    session.begin()
    session.supervise()
"""


@pytest.mark.parametrize(
    ("state", "slurm_log", "log", "cause"),
    [
        ("TIMEOUT", "", "", TIME),
        (
            "VANISHED",
            "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-01-01T00:00:00 DUE TO TIME LIMIT ***",
            "",
            TIME,
        ),
        ("OUT_OF_MEMORY", "", "", MEMORY),
        ("FAILED", "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.", "", MEMORY),
        (
            "FAILED",
            "",
            "RuntimeError: DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes",
            MEMORY,
        ),
        ("FAILED", "", "Traceback\nMemoryError\n", MEMORY),
        ("FAILED", "", "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB", CRASH),
        ("FAILED", "", "update 9\ndocfuse: error: tm diverged\n", MISTAKE),
        ("VANISHED", "", "docfuse: error: a.de: No such file or directory", MISTAKE),
        ("FAILED", "", "docfuse: error: a.de: Stale file handle", CRASH),
        *((state, "", "", INTERRUPTION) for state in ("CANCELLED", "PREEMPTED", "NODE_FAIL", "VANISHED")),
    ],
)
def test_a_failures_cause_is_read_from_its_state_and_its_logs(state, slurm_log, log, cause):
    assert cause_of(state, slurm_log, log) is cause


@pytest.mark.parametrize(
    "attempts",
    [
        [(MISTAKE, True, 1)],
        [(MEMORY, True, 0), (MEMORY, False, 1)],
        [(TIME, True, 0), (TIME, False, 1), (TIME, False, 2), (TIME, False, 2)],
        [(CRASH, False, 0), (CRASH, False, 1), *[(INTERRUPTION, False, 1)] * 3, (CRASH, False, 1), (CRASH, False, 1)],
    ],
)
def test_a_job_is_retried_until_its_last_failure_here(attempts):
    failures = Failures()
    *earlier, last = (failures.add(*attempt) for attempt in attempts)
    assert last and not any(earlier)


def test_checkpoints_and_journals_count_as_saved_work(tmp_path):
    jobs = TrainJob.model_construct(checkpoints=str(tmp_path)), GridShardJob.model_construct(journals=str(tmp_path))
    assert list(map(last_saved, jobs)) == [0, 0]
    (tmp_path / "key").mkdir()
    for name, time in (("checkpoint_last.pt", 5), ("block.npz", 7), (".block.npz.1.part", 9)):
        (tmp_path / "key" / name).touch()
        os.utime(tmp_path / "key" / name, (time, time))
    assert list(map(last_saved, jobs)) == [5, 7]


def test_snakemake_retries_a_crash_once_and_a_mistake_never(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)
    (tmp_path / "mistake.says").write_text("docfuse: error: bad data\n")
    (tmp_path / "crash.says").write_text("RuntimeError: NCCL error\n")
    command = [sys.executable, "-m", "snakemake", "mistake.out", "crash.out", "-k", "-c1", "--retries=9"]
    command += ["--scheduler=greedy", "--configfile", ROOT / "configs/demo.yaml"]
    assert subprocess.run(command, cwd=tmp_path, env=user_environment(), capture_output=True).returncode
    assert sorted((tmp_path / "attempts").read_text().split()) == ["crash", "crash", "mistake"]


@pytest.mark.parametrize("resources", [{}, {"gpu": 2}, {"gpu": 2, "gpu_model": "a100"}, {"gres": "gpu:1g.5gb:2"}])
def test_the_flags_for_gpus_are_the_plug_ins_wherever_it_gives_any(resources):
    job = SimpleNamespace(resources=type("Resources", (dict,), resources)(resources))
    assert gpu_flags(resources) == plug_in.set_gres_string(job)


def test_the_plug_in_still_calls_the_functions_that_we_replace():
    assert "set_gres_string" in plug_in.Executor.run_job.__code__.co_names
    assert "self.check_active_jobs(active_jobs)" in inspect.getsource(plug_in.Executor._wait_for_jobs)
