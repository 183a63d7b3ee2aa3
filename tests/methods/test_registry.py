"""A method that is registered reaches the config, the workflow, the command line and the API."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

from docfuse.api import load_system
from docfuse.config.validation import load_config
from docfuse.methods import METHODS
from support import ROOT, shipped

SHOUTING = """
from typing import Literal

from docfuse.methods.base import Method, as_translations


class Shouting(Method):
    kind: Literal["shouting"] = "shouting"
    ending: str = "!"

    drafts_first = True

    def translate(self, translator, requests):
        for document in translator.drafts(requests):
            yield as_translations(line.upper() + self.ending for line in document)
"""
USE = """
import json, sys
from pathlib import Path
from docfuse import api
from docfuse.cli.main import main
from docfuse.api import load_system
from docfuse.config.validation import load_config
from docfuse.workflow.plan.experiment import Plan

tm, method = sys.argv[1], {"kind": "shouting", "ending": "?"}
task = {"source_language": "en", "target_language": "de", "models": {"tm": tm}, "testsets": {"test": ["en", "en"]}}
config = {"experiment": "e", "tasks": "t", "task_settings": {"t": task}, "own_systems": {"loud": {"method": method}}}
plan = Plan(load_config(config))
for path in ("testsets/test.jsonl", "translations/loud/test.txt"):
    plan.job_for(Path("results/e/t", path)).run()
main(["translate", "--tm", tm, "--method", json.dumps(method), "--input", "en", "--output", "out"])
translators = [api.Translator(api.load_system(tm, method=m), api.BeamSettings()) for m in (None, method)]
found = [next(each.translate([api.Request(["Hello."])])) for each in translators]
print(json.dumps(sum(found, []) + next(api.translate(translators[1].system, [["Hello."]]))))
"""


def test_a_new_method_is_its_module_and_a_line_in_the_registry(tmp_path, models):
    package = shutil.copytree(ROOT / "workflow_scripts/docfuse", tmp_path / "docfuse") / "methods"
    (package / "shouting.py").write_text(SHOUTING)
    registry = (package / "__init__.py").read_text()
    (package / "__init__.py").write_text(
        registry.replace('    "plain.Plain",\n', '    "plain.Plain",\n"shouting.Shouting",')
    )
    (tmp_path / "en").write_text("Hello.\n")
    printed = subprocess.check_output([sys.executable, "-c", USE, models["tm"]], cwd=tmp_path)
    plain, loud, checked = json.loads(printed)
    assert loud == plain.upper() + "?"
    assert (tmp_path / "results/e/t/translations/loud/test.txt").read_text() == f"{loud}\n"
    assert (tmp_path / "out").read_text() == f"{checked}\n" and checked.endswith("?")  # its loop is cut short


@pytest.mark.parametrize(
    ("released", "named"),
    [
        ("{lm: lm, rerank_pronouns: true}", "{lm: lm, method: pronoun-reranking}"),
        ("{lm: lm, scales: {kind: grid}, rerank: true}", "{lm: lm, scales: {kind: grid}, method: nbest}"),
        ("{lm: lm, scales: {kind: grid}, rerank: false}", "{lm: lm, scales: {kind: grid}, method: fusion}"),
        ("{repair: doc_repair}", "{method: doc-repair}"),
        ("{lm: lm, scales: {kind: noisy-channel}}", "{lm: lm, method: {kind: noisy-channel, backward: backward}}"),
    ],
)
def test_a_released_spelling_is_the_same_system_as_its_method(released, named):
    own = {"released": yaml.safe_load(released), "named": yaml.safe_load(named)}
    config = load_config(shipped("demo") | {"own_systems": own})
    assert config.own_systems["released"] == config.own_systems["named"]
    assert type(config).model_validate_json(config.model_dump_json()).own_systems == config.own_systems


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "fusoin"], "did you mean 'fusion'"),
        (["--method", "{kind: ["], "--method takes a name"),
        (["--method", "{kind: doc-repair, modle: x}"], "modle"),
        (["--method", "pronoun-reranking"], "needs `lm`"),
        (["--method", "doc-repair"], "{kind: doc-repair, model: FOLDER}"),
        (["--method", "[1]"], "--method takes a name"),
        (["--weights", "TM"], "tunes weights of its own"),
        (["--method", "{kind: doc-repair, model: TM}", "--rerank"], "neither --rerank"),
        (["--method", "{kind: doc-repair, model: TM}", "--nbest", "2"], "no such scores"),
    ],
)
def test_the_command_line_refuses_what_a_method_cannot_do(docfuse, models, tmp_path, arguments, message):
    (tmp_path / "en").write_text("Hello.\n")
    arguments = [argument.replace("TM", str(models["tm_doc"])) for argument in arguments]
    status, _, error = docfuse("translate", "--tm", models["tm"], "--input", tmp_path / "en", *arguments)
    assert status == 1 and message in error


def test_a_method_brings_its_own_search_settings(models):
    method = {"kind": "noisy-channel", "backward": str(models["tm_doc"]), "tuning": {"candidates": 5}}
    assert load_system(models["tm"], models["lm"], method=method).search == {"beam": 5}


def test_the_manual_describes_every_method():
    page = (ROOT / "docs/config.md").read_text()
    assert [name for name in METHODS if f"| `{name}` |" not in page] == []
