"""After any edit of an experiment's files or settings, Snakemake leaves what a fresh run would, and no more is done.

Each kind of edit is made once. With DOCFUSE_TEST_EDITS=N, N more rounds follow, of up to three edits each.
"""

import os
import random
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest
import yaml

import cheap_training
from docfuse.config.validation import load_config
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.steps.train import TrainJob
from support import ROOT, planned, user_environment

RESULTS = Path("results/e")
COMPARED = ["tables/*.tsv", "t/testsets/*", "t/models/*/weights.*", "t/translations/*/*.txt", "t/scores/*/*"]
FUTURE = (4e9, 4e9)
SCORING = {"score", "write_table"}
DECODING = SCORING | {"decode"}
TESTING = DECODING | {"read_testset", "count_overlap"}
TRAINING = DECODING | {"binarise", "train"}
LEARNING = TRAINING | {"clean_corpus", "learn_vocabulary", "count_overlap"}


class Experiment:
    """A small experiment in the working directory. Each edit returns the rules that it gives a reason to run."""

    def __init__(self, documents, rng):
        self.rng = rng
        for number, document in enumerate(documents[:30]):
            write_pair(f"data/talks/{number % 3}/deep/{number}", document)
        write_pair("data/valid", documents[30])
        write_pair("data/test", documents[31])
        write_pair("data/elsewhere/linked", documents[32])
        for side in ("en", "de"):
            Path(f"data/talks/linked.{side}").symlink_to(f"../elsewhere/linked.{side}")
        Path("data/talks/notes.txt").write_text("No source reads this file.\n")
        shutil.copy("data/test.de", "data/theirs.txt")
        os.utime("data/valid.en", FUTURE)
        self.talks = {"format": "folder", "members": {"source": "*.en", "target": "*.de"}}
        self.talks["files"] = {"source": "data/talks", "target": "data/talks"}
        self.task = {"source_language": "en", "target_language": "de", "parallel": [self.talks]}
        self.task |= {"testsets": {name: [f"data/{name}.en", f"data/{name}.de"] for name in ("valid", "test")}}
        self.task |= {"vocabulary": {"size": 400}, "recipes": {"tm": {"updates": 10}}}
        self.config = {"experiment": "e", "tasks": ["t"], "task_settings": {"t": self.task}}
        self.config["decoding"] = {"beam": 1, "max_length_ratio": 1, "max_length_extra": 2}
        self.config["own_systems"] = {"theirs": {"translations": {"t": {"test": "data/theirs.txt"}}}}
        self.config["own_tables"] = {
            "mine": {"title": "Mine", "rows": ["baseline", "theirs"], "columns": ["test:chrf"]}
        }

    def _files(self):
        return sorted(path for path in Path("data").rglob("*.*") if not path.is_symlink())

    def _talk(self):
        """The two files of one of the corpus's documents."""
        source = self.rng.choice(sorted(Path(self.talks["files"]["source"]).glob("*/deep/*.en")))
        return source, source.with_suffix(".de")

    def _change(self, path, days_older=0):
        """Change a file's text, but not its size."""
        status, lines = path.stat(), path.read_text().splitlines()
        words = lines[line := self.rng.randrange(len(lines))].split(" ")
        lines[line] = " ".join([*words[1:], words[0]])
        path.write_text("".join(f"{line}\n" for line in lines))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns - days_older * 86_400 * 10**9))

    def change_a_talk_under_its_date(self):
        self._change(self.rng.choice([*self._talk(), Path("data/elsewhere/linked.de")]))
        return LEARNING

    def replace_the_test_set_with_an_older_one(self):
        self._change(Path(self.rng.choice(self.task["testsets"]["test"])), days_older=400)
        return TESTING

    def replace_the_outside_translation_with_an_older_one(self):
        self._change(Path("data/theirs.txt"), days_older=400)
        return SCORING

    def change_what_is_not_read(self):
        self._change(Path(self.talks["files"]["source"], "notes.txt"))
        Path(self.talks["files"]["source"], "0/.hidden.en").write_text(f"{self.rng.random()}\n")
        return set()

    def touch_and_copy(self):
        for path in self._files():
            if self.rng.random() < 0.5:
                shutil.copyfile(path, "copy")
                Path("copy").replace(path)
            else:
                os.utime(path, FUTURE if self.rng.random() < 0.5 else None)
        return set()

    def delete_a_talk(self):
        for path in self._talk():
            path.unlink()
        return LEARNING

    def rename_a_talk(self):
        name = str(self.rng.randrange(100, 10**6))
        for path in self._talk():
            path.rename(path.with_stem(name))
        return LEARNING

    def rename_the_corpus(self):
        moved = str(Path(self.talks["files"]["source"]).rename(f"data/talks{self.rng.randrange(10**6)}"))
        self.talks["files"] = {"source": moved, "target": moved}
        return LEARNING

    def purge_scratch(self):
        shutil.rmtree(RESULTS / "scratch", ignore_errors=True)
        return set()

    def change_a_setting(self):
        if self.rng.random() < 0.5:
            self.config["decoding"]["beam"] ^= 3
            return DECODING
        self.task["recipes"]["tm"]["updates"] ^= 1
        return DECODING | {"train"}

    def fail_on_a_bad_test_set_and_restore_it(self):
        path = Path(self.task["testsets"]["test"][1])
        path.rename("good")
        path.write_text("Too few lines.\n")
        assert "Error in rule read_testset" in self.snakemake("results/e/t/testsets/test.jsonl").stdout
        Path("good").replace(path)
        return TESTING

    def snakemake(self, target):
        Path("config.yaml").write_text(yaml.safe_dump(self.config))
        command = [sys.executable, "-m", "snakemake", target, "-s", ROOT / "Snakefile", "--configfile", "config.yaml"]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run([*command, "-c1", "--scheduler", "greedy"], env=user_environment(), **options)

    def jobs(self):
        plan = Plan(load_config(self.config))
        needed = {job.output for job in plan.graph.ancestors(plan.targets["mine"])}
        return plan.graph, [plan.graph.jobs[output] for output in plan.graph.outputs if output in needed]

    def run_afresh(self, folder):
        """Run every job on a copy of the data, without Snakemake or stamps. Gives the results and the model's seed."""
        shutil.copytree("data", folder / "data")
        with chdir(folder):
            for job in self.jobs()[1]:
                job.run()
            return results(), cheap_training.LOG.read_text().strip()


VERBS = ("change", "replace", "touch", "delete", "rename", "purge", "fail")
EDITS = [edit for name, edit in vars(Experiment).items() if name.startswith(VERBS)]


def write_pair(stem, document):
    Path(stem).parent.mkdir(parents=True, exist_ok=True)
    for side, lines in zip(("en", "de"), zip(*document, strict=True), strict=True):
        Path(f"{stem}.{side}").write_text("".join(f"{line}\n" for line in lines))


def results():
    found = [{path: path.read_bytes() for path in RESULTS.glob(pattern)} for pattern in COMPARED]
    assert all(found)
    return {path: content for files in found for path, content in files.items()}


@pytest.fixture
def cheap_python(tmp_path, monkeypatch):
    """Rules find this `python` in place of their conda environment's."""
    (program := tmp_path / "bin/python").parent.mkdir()
    program.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, cheap_training.__file__])}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(TrainJob, "run", cheap_training.run)


@pytest.mark.slow
@pytest.mark.usefixtures("cheap_python")
def test_after_each_edit_the_results_are_those_of_a_fresh_run(tmp_path, monkeypatch, parallel):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    experiment, models = Experiment(parallel, rng := random.Random(1)), []
    rounds = [[lambda _: LEARNING | TESTING], *([edit] for edit in rng.sample(EDITS, len(EDITS)))]
    rounds += [rng.sample(EDITS, rng.randint(1, 3)) for _ in range(int(os.environ.get("DOCFUSE_TEST_EDITS", "0")))]
    for number, edits in enumerate(rounds):
        allowed = set().union(*(edit(experiment) for edit in edits))
        if allowed and not (RESULTS / "scratch/t/binary/tm").exists():
            allowed |= {"clean_corpus", "binarise"}
        run = experiment.snakemake("mine")
        ran = {rule for rule, _ in planned(run.stdout)}
        print(number, [edit.__name__ for edit in edits], sorted(ran))
        assert run.returncode == 0, run.stdout
        assert ran <= allowed

        fresh, model = experiment.run_afresh(tmp_path / f"fresh{number}")
        assert results() == fresh
        models += [model] * (model not in models)
        assert cheap_training.LOG.read_text().split() == models  # each model was trained once, and no other
        graph, jobs = experiment.jobs()
        kept = [job for job in jobs if not graph.layout.is_replaceable(job.output)]
        assert all(map(Freshness(graph).is_settled, kept))  # or the report would leave it out
