"""Shows a run of Snakemake as one progress bar, and after a failure shows only its cause: `docfuse run --calm`.

It reads what Snakemake and the jobs print. `tests/workflow/test_progress.py` fails if a new Snakemake words that
differently.
"""

import re
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

from tqdm import tqdm

_TOTAL = re.compile(r"total +(\d+)")
_DONE = re.compile(r"(\d+) of (\d+) steps .* done")
_STARTED = re.compile(r"(?:local)?rule (\w+):")
_ACTIVITY = re.compile(r"results/\S*/([^/\s]+: .*)")  # what a job says of its own output
_FAILED = re.compile(r"Error in rule (\w+):")
_LOG = re.compile(r" +log: (.*) \(check log file\(s\) for error details\)")
_ERROR, _IDLE = "docfuse: error:", "Nothing to be done"
_PLAIN_LINES, _LAST_LINES = 5, 20


class Progress:
    """A bar on a terminal. Anywhere else it is a plain line for each fifth of the jobs."""

    def __init__(self) -> None:
        layout = "{n_fmt} of {total_fmt} jobs |{bar:20}| {elapsed} {desc}"
        self._bar = tqdm(desc="planning", bar_format=layout, dynamic_ncols=True, disable=None)
        self._lines, self._fifths = list[str](), 0
        self._rule, self._failures = "", dict[Path, str]()

    def read(self, line: str) -> None:
        """Take in one line of the run's output."""
        self._lines.append(line)
        if match := _TOTAL.fullmatch(line):
            self._bar.total = int(match[1])
            self._announce(f"{match[1]} jobs to run")
        elif match := _DONE.fullmatch(line):
            self._advance(int(match[1]), int(match[2]))
        elif match := _STARTED.fullmatch(line) or _ACTIVITY.fullmatch(line):
            self._bar.set_description_str(match[1])
        elif line.startswith("Creating conda environment"):
            self._announce(f"installing the environment {Path(line.rstrip('.')).stem}")
        elif line.startswith(("warning:", "docfuse: ")) and not line.startswith(_ERROR):
            self._bar.write(line, sys.stderr)
        elif match := _FAILED.fullmatch(line):
            self._rule = match[1]
        elif match := _LOG.fullmatch(line):
            self._failures[Path(match[1])] = self._rule

    def _announce(self, text: str) -> None:
        self._bar.set_description_str(text)
        if self._bar.disable:
            print(text, file=sys.stderr)

    def _advance(self, done: int, total: int) -> None:
        self._bar.n, self._bar.total = done, total
        self._bar.refresh()
        if (fifths := _PLAIN_LINES * done // total) > self._fifths and self._bar.disable:
            self._fifths = fifths
            print(f"{done} of {total} jobs done", file=sys.stderr)

    def finish(self, status: int) -> None:
        self._bar.set_description_str("")
        self._bar.leave = self._bar.n > 0
        self._bar.close()
        for line in self._causes() if status else self._remarks():
            print(line, file=sys.stderr)

    def _remarks(self) -> Sequence[str]:
        """If no job was run, the user wants to see what Snakemake said instead, as in a dry run."""
        return [] if self._bar.n else [line for line in self._lines if line.startswith(_IDLE)] or self._lines

    def _causes(self) -> list[str]:
        lines = []
        for log, rule in self._failures.items():
            text = log.read_text(errors="replace").splitlines() if log.is_file() else []
            lines += [f"A job of the rule {rule} failed. Its log is {log}", *_cause(text or self._lines)]
        return lines or _cause(self._lines)


def _cause(lines: list[str]) -> list[str]:
    """docfuse's own message if there is one, and else the last lines."""
    return [line for line in lines if line.startswith(_ERROR)][-1:] or lines[-_LAST_LINES:]


def run_calmly(command: Sequence[str]) -> int:
    """Run Snakemake to its end, and return its status."""
    with Popen(command, stdout=PIPE, stderr=STDOUT, encoding="utf-8", errors="replace") as snakemake:
        # Snakemake stops its jobs itself, so it must be the one to end. Ctrl-C reaches it from the terminal.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda number, _: snakemake.send_signal(number))
        progress = Progress()
        for line in snakemake.stdout or ():
            progress.read(line.rstrip("\n"))
    progress.finish(snakemake.returncode)
    return snakemake.returncode
