"""`docfuse run --calm`, on the real Snakemake with a small Snakefile that needs no conda."""

import os
import pty
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from docfuse.workflow.progress import Progress
from support import user_environment

pytestmark = pytest.mark.slow

SNAKEFILE = """
rule all:
    input: expand("results/{n}", n=range(19))

rule make:
    output: "results/{n,[0-9]+}"
    shell: "echo results/demo/models/tm: update 1/2; test {wildcards.n} != 3 || echo warning: odd; touch {output}"

rule crash:
    log: "my logs/crash.log"
    shell: "(seq 100; echo KeyError: 7) > {log:q}; false"

rule refuse:
    log: "my logs/refuse.log"
    shell: "(echo reading; echo docfuse: error: no text) > {log:q}; false"

rule wait:
    shell: "echo warning: waiting; read < pipe"
"""
CALMLY = "import sys; from docfuse.workflow.progress import run_calmly; sys.exit(run_calmly(sys.argv[1:]))"


@pytest.fixture
def start(tmp_path):
    (tmp_path / "Snakefile").write_text(SNAKEFILE)

    def start(*arguments, output=subprocess.PIPE):
        command = [sys.executable, "-c", CALMLY, sys.executable, "-m", "snakemake", "-c1", "--scheduler", "greedy"]
        streams = {"stdout": output, "stderr": output if output != subprocess.PIPE else subprocess.STDOUT}
        return subprocess.Popen([*command, *arguments], cwd=tmp_path, text=True, start_new_session=True, **streams)

    return start


def ended(process):
    return process.communicate()[0].splitlines(), process.returncode


def test_without_a_terminal_it_prints_a_few_plain_lines(start):
    lines, status = ended(start())
    assert status == 0 and "warning: odd" in lines
    progress = ["20 jobs to run", *(f"{done} of 20 jobs done" for done in (4, 8, 12, 16, 20))]
    assert [line for line in lines if line != "warning: odd"] == progress
    (line,), status = ended(start())
    assert status == 0 and line.startswith("Nothing to be done")


def test_docfuses_own_remarks_are_shown_at_once(capsys):
    remark = "docfuse: waiting for the jobs of an earlier run."
    for line in ("Building DAG of jobs...", remark, "docfuse: error: shown at the end"):
        Progress().read(line)
    assert capsys.readouterr().err == f"{remark}\n"


def test_on_a_terminal_it_redraws_one_line(start):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    process, shown = start("results/1", "results/2", output=theirs), b""
    os.close(theirs)
    with suppress(OSError):  # Linux reports a closed terminal as an error
        while block := os.read(ours, 4096):
            shown += block
    os.close(ours)
    assert process.wait() == 0 and shown.count(b"\n") == 1
    assert b"tm: update 1/2" in shown and shown.rstrip().split(b"\r")[-1].startswith(b"2 of 2 jobs |")


def test_a_failure_shows_its_cause_and_its_log(start):
    lines, status = ended(start("crash", "refuse", "--keep-going"))
    crash = lines.index("A job of the rule crash failed. Its log is my logs/crash.log")
    refuse = lines.index("A job of the rule refuse failed. Its log is my logs/refuse.log")
    assert status == 1 and len(lines) == 24
    assert lines[crash + 20] == "KeyError: 7" and lines[refuse + 1] == "docfuse: error: no text"


def test_a_failure_outside_any_job_shows_what_snakemake_said(start):
    lines, status = ended(start("no_such_target"))
    assert status == 1 and any("No rule to produce no_such_target" in line for line in lines)


def test_ctrl_c_ends_the_run_without_a_traceback(start, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    process = start("wait")
    assert "warning: waiting\n" in process.stdout
    os.killpg(process.pid, signal.SIGINT)
    lines, status = ended(process)
    assert status and not any("Traceback" in line for line in lines)


def test_a_mistyped_config_gets_only_its_message(tmp_path):
    command = [sys.executable, "-m", "docfuse", "run", "--calm", "--config", "decoding={beam_sise: 4}"]
    result = subprocess.run(command, cwd=tmp_path, env=user_environment(), capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert (
        result.stderr == "docfuse: error: config: decoding.beam_sise: unknown key 'beam_sise'; did you mean 'beam'?\n"
    )
