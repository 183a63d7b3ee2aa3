"""The target `translate`."""

from pathlib import Path

import pytest
import yaml

from docfuse import api
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.files import read_json
from docfuse.workflow.plan.experiment import Plan
from support import planned, snakemake

FILES = {
    "a.txt": "Here is my lamp.\nIt is old.\n",
    "b/c.md": "# Hello\n\nRun `ls` *now*.\n",
    "b/d.po": 'msgid "Hello %s"\nmsgstr ""\n',
    "b/e.html": "<p>It is <b>old</b>.</p>\n",
    "f.srt": "1\n00:00:01,000 --> 00:00:02,000\nWe went to\n\n2\n00:00:02,100 --> 00:00:03,000\nParis.\n",
}


@pytest.fixture
def documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {**FILES, "logo.png": "x"}.items():
        (path := Path("my docs", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return "my docs"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".snakemake_timestamp")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.mark.slow
def test_shards_give_what_one_process_does_and_follow_the_folder(documents, models, tmp_path):
    task = {"source_language": "en", "target_language": "de", "models": {k: str(models[k]) for k in ("tm", "lm")}}
    config = {"experiment": "e", "tasks": "t", "task_settings": {"t": task}, "decoding": {"beam": 2}}
    config["own_systems"] = {"mine": {"lm": "lm", "scales": {"kind": "static", "values": [0.3, 1, 0]}}}
    config["translate"] = {"input": documents, "system": "mine", "shards": 2}
    Path("config.yaml").write_text(yaml.safe_dump(config))
    command = (tmp_path, "translate", "--configfile", "config.yaml")
    snakemake(*command)
    faults = api.translate_file(api.load_system(models["tm"], models["lm"], None, "0.3,1,0"), documents, "out", beam=2)
    assert contents(Path("results/e/translated")) == contents(Path("out")) and len(contents(Path("out"))) == len(FILES)
    summary = read_json(Path("results/e/translated.json"))
    assert (summary["faults"], summary["left_out"]) == (faults, ["my docs/logo.png"])
    assert not planned(snakemake(*command, "-n").stdout)
    Path(documents, "b/c.md").unlink()
    assert "join_files" in dict(planned(snakemake(*command, "-n").stdout))


def test_a_preset_needs_no_task_and_is_the_command_lines(documents):
    settings = {"input": documents, "preset": "en-fr", "tm": "google-t5/t5-small", "shards": 3}
    plan = Plan(load_config({"experiment": "e", "translate": settings}))
    jobs = list(plan.graph.ancestors(plan.targets["translate"]))
    imported = {job.model.huggingface for job in jobs if job.step == "import_model"}
    assert imported == {"google-t5/t5-small", "FacebookAI/xlm-roberta-base"}
    shards = [job for job in jobs if job.step == "translate_files"]
    assert len(shards) == 3 and (shards[0].system.method.kind, shards[0].decoding.beam) == ("revision", 4)
    assert (shards[0].system.languages, shards[0].system.formality) == (("en", "fr"), "consistent")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"preset": "german"}, "the presets are en-de, en-fr"),
        ({"system": "baseline"}, "either a `system` or a `preset`"),
        ({"input": "nowhere"}, "translate.input: there is no folder"),
        ({"format": "word"}, "translate.format"),
        ({"glossary": "terms.csv"}, "translate.glossary: there is no file"),
        ({"shard": 2}, "did you mean 'shards'"),
    ],
)
def test_mistakes_are_named(documents, changes, message):
    with pytest.raises(UserError, match=message):
        load_config({"experiment": "e", "translate": {"input": documents, "preset": "en-de"} | changes})
