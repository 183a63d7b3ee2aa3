"""One small experiment on a real SLURM, through its mishaps. The tests read what it left."""

import re
from types import SimpleNamespace

import pytest

from cluster import wait_for
from docfuse.models.manifest import read_manifest
from server import serving
from support import read_tsv

SLURM_SETTINGS = "MinJobAge=3600\n"
UPDATES, INTERVAL = 160, 20
RECIPE = {"layers": 1, "width": 48, "feed_forward": 64, "heads": 2, "pre_norm": True, "dropout": 0, "batch": 2048}


def config(url):
    def source(name):
        return {"files": {"source": {"url": f"{url}/{name}.en"}, "target": {"url": f"{url}/{name}.de", "login": "LAB"}}}

    recipe = RECIPE | {"updates": UPDATES, "checkpoint_every": INTERVAL, "warmup": 20, "learning_rate": 0.01}
    task = {"source_language": "en", "target_language": "de", "vocabulary": {"size": 700}, "recipes": {"tm": recipe}}
    task |= {"parallel": [source("parallel")], "testsets": {"valid": source("valid")}, "shard_examples": 800}
    table = {"title": "On SLURM", "rows": ["baseline"], "columns": ["valid:bleu"]}
    return {"experiment": "e", "tasks": ["t"], "task_settings": {"t": task}, "own_tables": {"mine": table}}


@pytest.fixture(scope="module")
def story(checkout, planted, fairseq_python):
    cluster, folder, seen = checkout.cluster, checkout.folder, SimpleNamespace()
    with serving(planted) as server:
        seen.config = config(server.url)
        checkout.write("config.yaml", seen.config)
        # The paper's config in its place would send `fetch` to the corpora's public hosts.
        assert "results/paper" not in checkout.run("-n", "fetch")[1]
        assert checkout.run("fetch")[0] == 0
    seen.jobs_for_fetch = cluster.jobs()

    with checkout.start("mine") as (snakemake, _):

        def alive(condition):
            return lambda: condition() or (snakemake.poll() is not None and pytest.fail("Snakemake ended"))

        wait_for(alive(lambda: list(checkout.store.glob("scratch/*/t/checkpoints/tm/*/checkpoint_last.pt"))), "a save")
        cluster.run("scancel", cluster.jobs("train")[0]["JobId"])
        wait_for(alive(lambda: [job for job in cluster.jobs("train")[1:] if job["JobState"] == "RUNNING"]), "the retry")
    # Snakemake is now dead, as after a reboot. Its job is held until the next Snakemake has met it.
    retry = cluster.jobs("train")[1]["JobId"]
    cluster.run("scontrol", "suspend", retry)
    options = {"cwd": folder, "env": checkout.environment}
    head = cluster.run("sbatch", "--parsable", "slurm/snakemake.sbatch", "mine", **options)
    log = folder / f"snakemake-{head}.log"
    wait_for(lambda: log.exists() and "docfuse: " in log.read_text(), "the second Snakemake")
    seen.third = checkout.run("mine")
    cluster.run("scontrol", "resume", retry)
    wait_for(lambda: not cluster.run("squeue", "--noheader"), "the end", 600)
    seen.second = log.read_text()
    seen.trainings = [
        next(folder.glob(f".snakemake/slurm_logs/*/*/{j['JobId']}.log")).read_text() for j in cluster.jobs("train")
    ]
    return seen


def test_a_table_is_built_offline_by_a_snakemake_in_a_job(checkout, story):
    (cell,) = read_tsv(checkout.folder / "results/e/tables/mine.tsv")
    assert float(cell["value"]) > 30
    assert "Activating conda environment" in story.trainings[0]
    assert not story.jobs_for_fetch and not checkout.cluster.jobs("score") and not checkout.cluster.jobs("download")


def test_jobs_ask_for_what_the_site_file_says(checkout, story):
    def asked(rule):
        keys = ("Partition", "TresPerJob", "MinMemoryNode", "TimeLimit")
        return [tuple(job.get(key) for key in keys) for job in checkout.cluster.jobs(rule)]

    assert asked("clean_corpus") == [("plain", None, "4000M", "10:00:00")]
    assert asked("decode") == [("fast", "gres:gpu:1", "3000M", "02:00:00")]
    assert asked("train") == [("fast", "gres:gpu:2", "6000M", "10:00:00")] * 2


def test_a_cancelled_training_resumes_and_finishes(checkout, story):
    assert [job["JobState"] for job in checkout.cluster.jobs("train")] == ["CANCELLED", "COMPLETED"]
    reached = int(re.findall(r"update (\d+)/", story.trainings[0])[-1])
    resumed = int(re.search(r"resuming after update (\d+)", story.trainings[1])[1])
    assert 0 < resumed < UPDATES and reached - resumed <= INTERVAL
    curve = read_manifest(checkout.folder / "results/e/t/models/tm").training.curve
    assert [point.updates for point in curve] == list(range(INTERVAL, UPDATES + 1, INTERVAL))


def test_a_two_gpu_job_starts_once_and_trains_in_two_processes(checkout, story):
    assert story.trainings[0].count("models/tm: starting") == story.trainings[1].count("resuming") == 1
    log = (checkout.folder / "results/e/logs/t/models/tm.log").read_text()
    assert log.count("fairseq-train") == 1 and "training on 2 devices" in log


def test_after_snakemake_is_killed_one_command_goes_on_and_starts_no_job_twice(checkout, story):
    assert "waiting for the jobs of an earlier run" in story.second
    assert [len(checkout.cluster.jobs(rule)) for rule in ("binarise", "train", "decode")] == [1, 2, 1]
    status, output = story.third
    assert status and "another Snakemake is running" in output


def test_a_job_that_ended_unwatched_is_still_rerun_for_a_new_recipe(checkout, story):
    assert "Nothing to be done" in checkout.run("-n", "mine")[1]
    changed = "task_settings={t: {recipes: {tm: {dropout: 0.2}}}}"
    assert "rule train:" in checkout.run("-n", "mine", "--config", changed)[1]


def test_files_lie_where_the_site_file_says_and_checkpoints_are_pruned(checkout, story):
    def holds(place, pattern):
        return any((checkout.store / place).rglob(pattern))

    assert holds("results", "weights.safetensors") and holds("scratch", "*.idx") and holds("downloads", "valid.de")
    assert not holds("results", "*.idx") and not holds("", "*.pt")
    assert all(path.is_symlink() for path in (checkout.folder / "results").iterdir())
    assert sum(path.stat().st_size for path in checkout.home.rglob("*")) < 1e6


def test_a_failed_job_stops_no_other_and_the_preflight_probes_inside_a_job(checkout, story, planted):
    task = story.config["task_settings"]["t"]
    misaligned = {"files": {"source": str(planted / "test.en"), "target": str(planted / "valid.de")}}
    broken = {"t": task | {"testsets": task["testsets"] | {"test": misaligned}}}
    checkout.write("broken.yaml", story.config | {"task_settings": broken})
    checkout.write(
        "slurm/site.yaml", checkout.site | {"cluster": {"gpu_flag": "gres", "gpu_model": "a100-80gb", "cuda": None}}
    )
    checkout.environment |= {"LAB_USER": "me", "LAB_PASSWORD": "open-sesame"}
    status, output = checkout.run("preflight", "--configfile", "broken.yaml", "-j1", "--verbose")
    logs = [log.read_text() for log in checkout.folder.glob(".snakemake/slurm_logs/rule_read_testset/*/*.log")]
    assert "DOCFUSE_SCHEDULER" in "".join(logs) and "open-sesame" not in "".join([output, *logs])
    assert status and "their sentences would be paired wrongly" in output
    probes = [(job["JobState"], job["TresPerNode"]) for job in checkout.cluster.jobs("check_gpu")]
    assert probes == [("COMPLETED", "gres:gpu:a100-80gb:1")] * 2
    (failed,) = [job for job in checkout.cluster.jobs("read_testset") if job["JobState"] == "FAILED"]
    assert int(failed["JobId"]) < int(checkout.cluster.jobs("check_gpu")[-1]["JobId"])
