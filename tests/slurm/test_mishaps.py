"""Jobs that are preempted, run out of time or memory, or leave the queue unseen, on a real SLURM."""

import signal
from pathlib import Path

import pytest

from cluster import fields, wait_for
from docfuse.workflow.slurm import Queue
from support import ROOT

pytestmark = pytest.mark.slow
SLURM_SETTINGS = """\
MinJobAge=2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=urgent Nodes=localhost PriorityTier=2
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherParams=OverMemoryKill
JobAcctGatherFrequency=1
"""


def attempts(checkout, rule, *keys):
    jobs = [fields(path.read_text()) for path in sorted(checkout.folder.glob(f"seen/{rule}/*"))]
    return [tuple(job[key] for key in keys) for job in jobs]


@pytest.fixture(scope="module")
def output(checkout):
    cluster, site = checkout.cluster, checkout.site
    site["cluster"]["gpu_model"], site["resources"]["memory_mb"] = "a100-80gb", 500
    checkout.write("slurm/site.yaml", site)
    checkout.environment |= {"PYTHONPATH": str(ROOT / "workflow_scripts"), "SQUEUE_PARTITION": "other"}
    files = "--snakefile", Path(__file__).with_name("mishaps.smk"), "--configfile", ROOT / "configs/demo.yaml"
    with checkout.start("all", *files, "--latency-wait", "3") as (snakemake, log):
        unwatched = checkout.folder / "unwatched"
        for attempt, end in ((1, lambda job: cluster.run("scancel", job)), (2, lambda _: unwatched.touch())):
            ((job,),) = wait_for(lambda n=attempt: attempts(checkout, "greedy", "JobId")[n:], "the next attempt")
            snakemake.send_signal(signal.SIGSTOP)  # as if its polls were far apart
            end(job)
            wait_for(lambda n=job: n not in [each["JobId"] for each in cluster.jobs()], "the job to leave the queue")
            snakemake.send_signal(signal.SIGCONT)
        assert snakemake.wait(timeout=300) == 1
        return log.read_text()


def test_preemption_costs_nothing_and_a_time_limit_doubles_only_the_time(checkout, output):
    asked = attempts(checkout, "unlucky", "MinMemoryNode", "TimeLimit")
    assert asked == [("500M", "01:40:00"), ("500M", "01:40:00"), ("500M", "03:20:00")]
    assert (checkout.folder / "results/demo/unlucky").exists()


def test_running_out_of_memory_doubles_only_the_memory(checkout, output):
    assert attempts(checkout, "greedy", "MinMemoryNode", "TimeLimit")[:2] == [
        ("500M", "01:40:00"),
        ("1000M", "01:40:00"),
    ]


def test_a_job_that_left_the_queue_unseen_has_failed_unless_it_left_its_stamp(checkout, output):
    _, (cancelled,), (finished,) = attempts(checkout, "greedy", "JobId")
    assert f"SLURM job {cancelled} ended as VANISHED" in output and f"SLURM job {finished} ended" not in output
    assert (checkout.folder / "results/demo/greedy").exists()


def test_a_mistake_is_not_retried(checkout, output):
    assert len(attempts(checkout, "mistaken", "JobId")) == output.count("is not retried") == 1


def test_a_gpu_model_may_have_a_hyphen(checkout, output):
    assert set(attempts(checkout, "unlucky", "TresPerJob")) == {("gres:gpu:a100-80gb:1",)}


def test_no_job_is_given_up_while_slurm_does_not_answer(checkout, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", checkout.environment["PATH"])
    (broken := tmp_path / "slurm.conf").write_text("no settings\n")
    monkeypatch.setenv("SLURM_CONF", str(broken))
    assert Queue(patience=0).ended(["999"]) == {}
    monkeypatch.setenv("SLURM_CONF", checkout.environment["SLURM_CONF"])
    assert Queue(patience=0).ended(["999"]) == {"999": "VANISHED"} and Queue(patience=600).ended(["999"]) == {}
