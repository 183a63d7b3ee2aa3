"""What the report says about its own making, and that it keeps up with later tables."""

import re
import subprocess
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from lxml import html

from docfuse.config.validation import load_config
from docfuse.reporting.settings import config_yaml
from docfuse.workflow.overview.origin import commit_of
from supplied import downloaded
from support import ROOT, shipped, snakemake

SHIPPED = [ROOT / "config.yaml", *sorted((ROOT / "configs").glob("*.yaml"))]


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_the_config_to_download_loads_back_equal(path):
    config = load_config(yaml.safe_load(path.read_text()))
    assert load_config(yaml.safe_load(config_yaml(config))) == config


def test_it_keeps_a_default_that_overrides_what_a_recipe_inherits():
    given = shipped("demo")
    given["task_settings"]["demo"]["recipes"] |= {"lm": {"pre_norm": False}, "backward": {"layers": 6}}
    given["own_systems"] = {"flagged": {"label": "no: 1e3 ü", "lm": "lm", "scales": {"kind": "noisy-channel"}}}
    config = load_config(given)
    assert load_config(yaml.safe_load(config_yaml(config))) == config


def test_the_commit_is_that_of_the_checkout_that_tracks_the_code(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    tracked, installed = tmp_path / "tracked.py", tmp_path / "installed.py"
    tracked.touch(), installed.touch()
    git("init", "-q"), git("add", tracked.name), git("commit", "-qm", "Start")
    assert commit_of(tracked) == git("rev-parse", "HEAD") and commit_of(installed).startswith("unknown")
    tracked.write_text("changed")
    assert commit_of(tracked) == git("rev-parse", "HEAD") + ", with uncommitted changes"


@pytest.mark.slow
def test_a_run_records_its_command_and_a_later_table_joins_the_report(tmp_path):
    for name in ("text", "other"):
        (tmp_path / name).write_text("One short line of text.\n")
    task = {"source_language": "en", "target_language": "de", "testsets": {"test": ["text", "text"]}}
    tables = {name: {"title": name, "rows": ["theirs"], "columns": [f"test:{name}"]} for name in ("bleu", "chrf")}
    config = {"experiment": "e", "tasks": "t", "task_settings": {"t": task}, "own_tables": tables, "report": ["bleu"]}
    config["own_systems"] = {"theirs": {"translations": {"t": {"test": "text"}}}}
    config["own_systems"]["others"] = {"translations": {"t": {"test": "other"}}}
    config["own_systems"]["unlisted"], config["systems"] = config["own_systems"]["others"], ["theirs", "others"]
    tables["chrf"]["rows"] = ["others"]
    (tmp_path / "my config.yaml").write_text(yaml.safe_dump(config))

    def report_after(target, file="my config.yaml"):
        output = snakemake(tmp_path, target, "--configfile", file).stdout
        return output, html.fromstring(Path(tmp_path, "results/e/report.html").read_text())

    start = datetime.now(UTC).replace(second=0, microsecond=0)
    output, page = report_after("report")
    assert output.count("does not list") == output.count("docfuse: warning: config: `systems` does not list") == 1
    facts = {term.text: term.getnext().text for term in page.xpath("//dl[@id='origin']/dt")}
    assert facts["Command"].startswith("snakemake report --configfile 'my config.yaml' ")
    assert facts["Snakemake"] == version("snakemake") and re.match("[0-9a-f]{40}|unknown", facts["Commit"])
    assert start <= datetime.strptime(facts["Date"], "%Y-%m-%d %H:%M UTC").replace(tzinfo=UTC) <= datetime.now(UTC)
    assert page.xpath("//h3/@id") == ["t-bleu"]

    _, page = report_after("chrf")
    assert page.xpath("//h3/@id") == ["t-bleu", "t-chrf"]
    (tmp_path / "downloaded.yaml").write_text(downloaded(page, "e.yaml"))
    assert "Nothing to be done" in report_after("report", "downloaded.yaml")[0]

    (tmp_path / "other").write_text("Another translation.\n")
    _, page = report_after("results/e/t/scores/theirs/test.chrf.json")
    assert page.xpath("//h3/@id") == ["t-bleu"]
