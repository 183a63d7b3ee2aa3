"""Which results stand after a user's files change, on jobs that only copy their inputs."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from docfuse.config.validation import load_config
from docfuse.corpus.cleaning import Cleaning
from docfuse.files import checksum, read_json, write_text
from docfuse.sources.records import Source
from docfuse.workflow.layout import Layout
from docfuse.workflow.plan import Job
from docfuse.workflow.plan.environments import notice_of_edits
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.stamps import origins_of, write_stamp
from docfuse.workflow.steps.corpus import CorpusJob
from support import ROOT, shipped

KEPT = {"model", "testset", "translation"}


class CopyJob(Job):
    """A step that freshness knows nothing about."""

    source: Source | None = None
    deep: dict[str, list[tuple[str, Path]]] = {}

    def outside_data(self):
        return list(self.source.paths.values()) if self.source else []


class Toy:
    """A corpus in scratch gives a model, which translates a test set with the help of a user's rule."""

    def __init__(self):
        for name in ("talks/a/1.de", "talks/a/2.de", "test.de", "rules/deep/rule.py"):
            self.write(name, "first")
        self.graph, self.jobs = Graph(Layout("e")), {}
        corpus = self._add(
            "scratch/corpus", Source(format="folder", files={"target": "talks"}, members={"target": "*.de"})
        )
        testset = self._add("testset", Source(files={"target": "test.de"}))
        self._add("translation", None, self._add("model", None, corpus), testset, Path("rules"))
        self.run(*self.jobs)

    def _add(self, name, source, *inputs):
        job = CopyJob(output=Path("results/e", name), source=source, deep={"a": [("b", path) for path in inputs]})
        self.jobs[job.output.name] = self.graph.jobs[self.graph.add(job)]
        return job.output

    @staticmethod
    def write(name, text):
        """Every file has the same old date."""
        write_text(Path(name), text)
        os.utime(name, (1000, 1000))

    def run(self, *names):
        for job in map(self.jobs.get, names):
            time.sleep(0.01)  # stamps are ordered by their times
            write_text(job.output, "made")
            write_stamp(job)

    def as_released(self):
        """Rewrite the stamps as the first release wrote them."""
        for job in self.jobs.values():
            stamp, status = read_json(path := Path(job.stamp)), path.stat()
            files = {str(data): filter(Path.is_file, [data, *sorted(data.rglob("*"))]) for data in job.outside_data()}
            checksums = {name: checksum("sha256", *each) for name, each in files.items()}
            path.write_text(json.dumps({"lineage": stamp["lineage"], "files": [], "checksums": checksums}))
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        time.sleep(0.01)

    def stale(self):
        """The kept results that do not stand. Snakemake must be told to make just those again."""
        freshness = Freshness(self.graph)
        found = {name for name in KEPT if not freshness.is_settled(self.jobs[name])}
        assert found == {name for name in KEPT if freshness.is_outdated(self.jobs[name])}
        return found


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Toy()


DEPENDENTS = {
    "talks/a/1.de": {"model", "translation"},
    "talks/a/new.de": {"model", "translation"},
    "talks/a/1.en": set(),
    "test.de": {"testset", "translation"},
    "rules/deep/rule.py": {"translation"},
}


@pytest.mark.parametrize("file", DEPENDENTS)
@pytest.mark.parametrize("purged", [False, True])
@pytest.mark.parametrize("adopted", [False, True])
def test_a_change_outdates_exactly_what_comes_from_the_file_until_it_is_undone(toy, file, purged, adopted):
    if adopted:
        toy.as_released()
    if purged:
        shutil.rmtree("results/e/scratch")
    assert toy.stale() == set()
    existed = Path(file).exists()
    toy.write(file, "other")
    assert toy.stale() == DEPENDENTS[file]
    Path(file).write_text("first") if existed else Path(file).unlink()
    assert toy.stale() == set()


def test_a_model_stays_outdated_when_only_its_corpus_was_made_again(toy):
    toy.write("talks/a/1.de", "other")
    toy.run("corpus")
    shutil.rmtree("results/e/scratch")
    assert toy.stale() == {"model", "translation"}


def test_a_result_comes_from_the_data_that_its_inputs_were_made_from(toy):
    toy.write("talks/a/1.de", "other")  # while the model waits in the queue
    toy.run("model", "corpus")
    assert toy.stale() == {"model", "translation"}


@pytest.mark.parametrize("afterwards", ["first", "other"])
def test_a_job_whose_file_changed_while_it_ran_is_not_finished(toy, afterwards):
    at_start = origins_of(job := toy.jobs["translation"])
    toy.write("rules/deep/rule.py", "other")
    write_stamp(job, 1, at_start)
    toy.write("rules/deep/rule.py", afterwards)
    assert toy.stale() == {"translation"}


BEFORE_THE_UPGRADE = {
    "a touched corpus": (lambda: os.utime("talks/a/1.de"), set()),
    "a touched test set": (lambda: os.utime("test.de"), set()),
    "a new file that is not read": (lambda: Path("talks/notes").write_text("new"), set()),
    "lost stamps of scratch": (lambda: shutil.rmtree("results/e/stamps/scratch"), set()),
    "an older test set": (lambda: Toy.write("test.de", "other"), {"testset", "translation"}),
    "an older talk": (lambda: Toy.write("talks/a/1.de", "other"), {"model", "translation"}),
    "a deleted talk": (lambda: Path("talks/a/1.de").unlink(), {"model", "translation"}),
    "a newer file without a checksum": (lambda: Path("rules/deep/rule.py").write_text("other"), {"translation"}),
}


@pytest.mark.parametrize("name", BEFORE_THE_UPGRADE)
def test_a_released_result_is_adopted_unless_it_is_stale(toy, name):
    toy.as_released()
    edit, stale = BEFORE_THE_UPGRADE[name]
    edit()
    assert toy.stale() == stale


def test_a_released_model_is_not_adopted_for_a_corpus_that_was_read_after_it(toy):
    toy.as_released()
    toy.write("talks/a/1.de", "other")
    toy.run("corpus")
    assert toy.stale() == {"model", "translation"}


def test_a_released_model_is_not_adopted_if_a_linked_subfolder_was_overlooked(toy):
    toy.write("more/3.de", "first")
    Path("talks/linked").symlink_to("../more")
    toy.run(*toy.jobs)
    toy.as_released()
    assert toy.stale() == {"model", "translation"}


def test_only_corpora_that_were_filtered_by_missing_spaces_are_made_again():
    def is_marked(languages, sides, exclude=()):
        fields = {"languages": languages, "sides": sides, "exclude": exclude}
        return "unspaced" in CorpusJob(output=Path("a"), sources=[], cleaning=Cleaning(), **fields).identity()

    assert is_marked(("zh", "en"), 2) and is_marked(("en", "ja"), 1, ["test"])
    assert not (is_marked(("en", "ko"), 2) or is_marked(("en", "ja"), 1) or is_marked(("ja", "en"), 1, ["test"]))


def test_a_new_result_may_come_from_adopted_ones(toy):
    toy.as_released()
    Freshness(toy.graph).survey()
    toy.run("translation")
    assert toy.stale() == set()


def test_an_edited_environment_is_told_of_until_a_run_has_said_so(toy, tmp_path, monkeypatch):
    def notice(last):
        return notice_of_edits(Freshness(toy.graph), Path("envs"), last)

    for name in ("envs/cuda/decode.yaml", "built.yaml"):
        toy.write(name, "dependencies: [torch=2.9]")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "built"))
    toy.run("corpus", "translation")
    assert notice(last=True) is None
    for version in ("2.10", "2.11"):
        toy.write("envs/cuda/decode.yaml", f"dependencies: [torch={version}]")
        assert "since 1 of the finished results" in notice(last=False) == notice(last=True)
        assert notice(last=False) is None and toy.stale() == set()
    assert Path(".snakemake/docfuse/e.other-environments").read_text() == "results/e/translation\n"


def test_every_kind_of_file_that_a_config_names_counts(tmp_path, monkeypatch, models):
    monkeypatch.chdir(tmp_path)
    for name in (
        "a.en",
        "a.de",
        "a.ids",
        "mono.de",
        "theirs",
        "rule.py",
        "pair.yaml",
        "last.pt",
        "dict",
        "spm",
        "hf/x",
    ):
        Toy.write(name, "text\n")
    shutil.copy(ROOT / "workflow_scripts/docfuse/testsets/lists/en-de.json", "words.json")
    config = shipped("demo") | {"data": {"mono": {"path": "mono.de"}}}
    task = config["task_settings"]["demo"]
    task |= {"word_lists": "words.json", "mono": [{"files": {"target": {"data": "mono"}}}]}
    task["testsets"]["test"] = {"files": {"source": "a.en", "target": "a.de", "docids": "a.ids"}}
    fairseq = {"fairseq": "last.pt", "dictionary": "dict", "subwords": "spm"}
    task["models"] = {"llm": {"huggingface": "hf"}, "old": fairseq, "given": str(models["lm"])}
    config["own_systems"] = {
        "theirs": {"translations": {"demo": {"test": "theirs"}}},
        "ruled": {"tm": "old", "lm": "given", "scales": {"kind": "custom", "file": "rule.py", "name": "Rule"}},
        "revised": {"method": {"kind": "revision", "language_file": "pair.yaml"}},
    }
    graph = Plan(load_config(config)).graph
    counted = {files.path for readings in graph.readings.values() for _, files in readings}
    assert counted == {*map(str, Path().iterdir()), str(models["lm"])}
