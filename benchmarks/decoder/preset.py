"""Measures what context costs a user: `docfuse translate --preset en-de` on a film, with and without `--no-context`.

Each command runs in a process of its own, so loading is timed too. The film is made of MSCTD's dialogues. To keep the
benchmark to a few minutes, the two commands are compared on the film's start, and the whole film is translated once.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import yaml

from docfuse.formats import msctd
from docfuse.sources.download import fetch
from docfuse.sources.records import Download, Source
from docfuse.workflow.launch import PACKAGE

CONFIG = Path(__file__).resolve().parents[2] / "configs/pretrained.yaml"
FILM_CUES, COMPARED_CUES = 1500, 300
_TMS = {"own_tm": [], "t5_small": ["--tm", "google-t5/t5-small"]}
_CUE_SECONDS = 3
_WARM_UP = ["I bought a lamp for you.", "It is broken."]
# The peak is read from /proc, since getrusage's includes the memory of the parent process.
_COMMAND = """
import atexit, pathlib, runpy, sys
status = pathlib.Path(sys.argv.pop(1))
atexit.register(lambda: status.write_text(pathlib.Path("/proc/self/status").read_text()))
runpy.run_module("docfuse", run_name="__main__")
"""


def measure(
    film: int = FILM_CUES, compared: int = COMPARED_CUES, repeats: int = 1, options: Sequence[str] = ()
) -> dict[str, Any]:
    """Return the comparison for each TM, the worse of their ratios as `context_cost`, and what the whole `film` takes.

    `options` go to every command. An untimed run first downloads the models and fills the caches.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines, warm_up = dialogue(max(film, compared), folder), _write_film(folder / "warm-up.srt", _WARM_UP)
        start, found = _write_film(folder / "start.srt", lines[:compared]), dict[str, Any]()
        for tm, own in _TMS.items():
            _translate(warm_up, [*own, *options])
            found[tm] = {"cues": compared, **_compare(start, [*own, *options], repeats)}
        found["context_cost"] = max(found[tm]["ratio"] for tm in _TMS)
        if film:
            found["film"] = {"cues": film, **_translate(_write_film(folder / "film.srt", lines[:film]), options)}
    return found


def _compare(film: Path, options: Sequence[str], repeats: int) -> dict[str, Any]:
    """The two commands run in turn, and each figure is the median of the `repeats`."""
    runs = [(_translate(film, options), _translate(film, [*options, "--no-context"])) for _ in range(repeats)]
    full, plain = ({key: median(run[key] for run in own) for key in own[0]} for own in zip(*runs, strict=True))
    return {"with_context": full, "without_context": plain, "ratio": full["seconds"] / plain["seconds"]}


def dialogue(cues: int, folder: Path) -> list[str]:
    """Return the first English lines of the film dialogues that CONFIG names. They are fetched into `folder`."""
    stated = yaml.safe_load(CONFIG.read_bytes())["task_settings"]["t5"]["testsets"]["dialogue"]["files"]
    mirror = os.environ.get("DOCFUSE_MIRROR") or os.environ.get("DOCFUSE_TEST_DATA")
    for role, download in stated.items():
        fetch(Download.model_validate(download), folder / role, Path(mirror) if mirror else None)
    source = Source(format=msctd.FORMAT.name, files={role: folder / role for role in stated})
    lines = list(islice((pair[0] for _, pair in msctd.read(source.reading(Counter())) if pair), cues))
    if len(lines) < cues:
        sys.exit(f"the dialogues have only {len(lines)} lines; ask for no more cues than that")
    return lines


def _write_film(path: Path, lines: Sequence[str]) -> Path:
    def clock(cue: int) -> str:
        return time.strftime("%H:%M:%S", time.gmtime(cue * _CUE_SECONDS))

    cues = (f"{n + 1}\n{clock(n)},100 --> {clock(n + 1)},000\n{line}\n\n" for n, line in enumerate(lines))
    path.write_text("".join(cues), encoding="utf-8")
    return path


def _translate(film: Path, options: Sequence[str]) -> dict[str, float]:
    """Each run writes into a new folder, so that it finds no earlier run's work to go on from."""
    with tempfile.TemporaryDirectory() as folder:
        status, output = Path(folder, "status"), Path(folder, film.name)
        arguments = ["translate", "--preset", "en-de", "--input", str(film), "--output", str(output), *options]
        command = [sys.executable, "-c", _COMMAND, str(status), *arguments]
        start = os.times()
        done = subprocess.run(
            command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
        )
        end = os.times()
        if done.returncode:
            sys.exit(f"docfuse {' '.join(arguments)} failed:\n{done.stderr}")
        peak = dict(line.split(":", 1) for line in status.read_text().splitlines())["VmHWM"]
    return {
        "seconds": end.elapsed - start.elapsed,
        "processor_seconds": end.children_user + end.children_system - start.children_user - start.children_system,
        "peak_gb": int(peak.split()[0]) * 1024 / 1e9,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to `docfuse translate`.", allow_abbrev=False
    )
    parser.add_argument("--film", type=int, default=FILM_CUES, metavar="N", help="the whole film's cues; 0 skips it")
    parser.add_argument("--compared", type=int, default=COMPARED_CUES, metavar="N", help="the cues to compare on")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="of each comparison")
    given, options = parser.parse_known_args()
    if min(given.compared, given.repeats) < 1 or given.film < 0:
        parser.error("--compared and --repeats must be at least 1, and --film at least 0")
    print(json.dumps(measure(given.film, given.compared, given.repeats, options), indent=2))


if __name__ == "__main__":
    main()
