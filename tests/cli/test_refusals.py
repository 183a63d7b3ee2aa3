"""No option is swallowed, no absurd setting reaches a model, and no row vanishes."""

import argparse
from contextlib import suppress

import pytest

from docfuse import api
from docfuse.cli import main
from docfuse.cli.parser import warn_of_repeats
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.methods.setup import Setup
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps.decode import ForceJob
from docfuse.workflow.steps.score import ScoreJob
from support import shipped

SAMPLES = {"--shard": ("1/2", "2/2"), "--columns": ("source=a", "source=b")}


def test_every_single_valued_option_warns_of_a_second_value(caplog):
    commands = next(a for a in main._parser()._actions if isinstance(a, argparse._SubParsersAction)).choices
    tried = 0
    for parser in commands.values():
        for action in parser._actions:
            if not action.option_strings or action.nargs == 0 or isinstance(action, argparse._AppendAction):
                continue
            option, count = action.option_strings[-1], action.nargs if isinstance(action.nargs, int) else 1
            first, second, *_ = action.choices or SAMPLES.get(option, "12")
            caplog.clear()
            with suppress(SystemExit):  # a required argument is missing
                parser.parse_args([option, *[first] * count, option, *[second] * count])
            assert f"{option} is given twice" in caplog.text
            tried += 1
    assert tried > 100


def test_a_repeated_value_is_no_mistake_and_the_last_of_two_counts(caplog):
    assert main._parser().parse_args(["translate", "--beam", "4", "--beam=4"]).beam == 4 and not caplog.text
    given = main._parser().parse_args(["translate", "--progress", "--no-progress", "--beam", "4", "--beam", "5"])
    assert (given.progress, given.beam) == (False, 5) and "--no-progress is given twice" in caplog.text


def test_run_warns_of_what_snakemake_would_swallow(caplog):
    warn_of_repeats(["-c2", "table1", "--configfile", "a", "b", "--cores", "2", "--profile", "a", "--profile", "b"])
    assert not caplog.text
    for arguments in (
        ["--configfile", "a", "--configfile=b"],
        ["-c1", "--cores", "2"],
        ["-C", "a=1", "--config", "b=2"],
    ):
        caplog.clear()
        warn_of_repeats(arguments)
        assert "given twice" in caplog.text


def test_a_job_refuses_a_metric_that_is_not_its_own(tmp_path):
    common = {"output": tmp_path / "out", "testset": tmp_path}
    with pytest.raises(UserError, match="did you mean 'context_gain'"):
        ForceJob(**common, system=Setup(method="plain", models={"tm": tmp_path}), metric="contextgain").run()
    with pytest.raises(UserError, match="unknown text metric 'perplexity'"):
        ScoreJob(**common, translation=tmp_path, metric="perplexity").run()


@pytest.fixture
def no_models(monkeypatch):
    monkeypatch.setattr("docfuse.models.ensemble.open_model", lambda *_: pytest.fail("a model was loaded"))


@pytest.mark.parametrize(
    ("command", "option", "value", "message"),
    [
        ("translate", "--beam", "1000000", "--beam"),
        ("translate", "--length-exponent", "1000", "--length-exponent"),
        ("translate", "--length-exponent", "nan", "--length-exponent"),
        ("translate", "--scales", "0,0,0", "no weight"),
        ("translate", "--scales", "0,1e-30,1", "no weight"),
        ("translate", "--scales", "1e39,0,0", "from 0 to 1000"),
        ("tune", "--beam", "1000000", "--beam"),
        ("tune", "--tm-scales", "0", "no weight"),
        ("tune", "--tm-scales", "1,1e39", "1000"),
    ],
)
def test_the_command_line_refuses_an_absurd_setting(
    no_models, models, planted, capsys, command, option, value, message
):
    files = (
        ["--input"]
        if command == "translate"
        else ["--output", planted / "new", "--source", planted / "test.en", "--reference"]
    )
    try:
        status = main.main(list(map(str, [command, "--tm", models["tm"], option, value, *files, planted / "test.de"])))
    except SystemExit as stop:  # argparse's own refusal
        status = stop.code
    assert status and message in capsys.readouterr().err.splitlines()[-1]


def test_the_api_refuses_an_absurd_setting(models):
    system = api.load_system(models["tm"])
    for name, value in {"beam": 10**6, "length_exponent": 1000, "max_length_ratio": 1e308}.items():
        with pytest.raises(UserError, match=name):
            api.translate(system, [["Hello."]], **{name: value})
    with pytest.raises(UserError, match="no weight"):
        api.load_system("nowhere/tm", scales="0,0,0")
    assert all(next(api.translate(system, [["Hello."]], beam=2000, length_exponent=10, max_length_extra=1)))


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"decoding": {"beam": 10**6}}, "decoding.beam"),
        ({"decoding": {"length_exponent": 1000}}, "decoding.length_exponent"),
        ({"tuning": {"beam": 10**6}}, "tuning.beam"),
        ({"tuning": {"shards": 10**6}}, "tuning.shards"),
        ({"tuning": {"on_the_fly": [1e39]}}, "tuning.on_the_fly"),
        ({"tuning": {"noisy_channel": {"candidates": 10**6}}}, "tuning.noisy_channel.candidates"),
        ({"tuning": {"grid": {"tm": [0], "lm": [0]}}}, "tuning.grid"),
        ({"tuning": {"grid": {role: list(range(200)) for role in ("tm", "lm", "ilm")}}}, "tuning.grid"),
        ({"own_systems": {"x": {"beam": 10**6}}}, "own_systems.x.beam"),
        ({"own_systems": {"x": {"scales": {"kind": "static", "values": [0, 0, 0]}}}}, "own_systems.x.scales"),
        ({"own_systems": {"x": {"scales": {"kind": "grid", "points": [[0, 0, 0]]}}}}, "own_systems.x.scales"),
    ],
)
def test_a_config_refuses_an_absurd_setting(changes, key):
    with pytest.raises(UserError, match=f"config: {key}"):
        load_config(shipped("demo") | changes)


def test_a_row_that_systems_leaves_out_is_named_when_planning_and_under_its_table(caplog):
    table = {"title": "Mine", "rows": ["baseline", "lm_static"], "columns": ["test:bleu"]}
    config = shipped("demo") | {"own_tables": {"mine": table}, "own_systems": {"narrow": {"beam": 1}}, "report": None}
    load_config(config)
    assert not caplog.text
    plan = Plan(load_config(config | {"systems": ["baseline"]}))
    assert "`systems` does not list lm_static, narrow" in caplog.text
    for name, row in {"mine": "lm_static", "table1": "narrow"}.items():
        assert plan.graph.jobs[plan.targets[name][0]].notes[-1].endswith(f"does not list them: {row}.")
