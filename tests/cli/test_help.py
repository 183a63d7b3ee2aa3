import subprocess
import sys

import pytest

from docfuse.cli.main import COMMANDS, main


def printed_help(capsys, *command):
    with pytest.raises(SystemExit, match="0"):
        main([*command, "--help"])
    return " ".join(capsys.readouterr().out.split())


def test_the_help_lists_every_subcommand_with_its_summary(capsys):
    text = printed_help(capsys)
    assert all(f" {name} " in text for name in [*COMMANDS, "run"]) and "95% " in text


@pytest.mark.parametrize("name", COMMANDS)
def test_each_subcommand_has_its_help(capsys, name):
    text = printed_help(capsys, name)
    assert text.startswith(f"usage: docfuse {name} ") and COMMANDS[name].__doc__.split(".")[0][:30] in text


def test_run_shows_snakemakes_help():
    assert "--configfile" in subprocess.check_output([sys.executable, "-m", "docfuse", "run", "--help"], text=True)
