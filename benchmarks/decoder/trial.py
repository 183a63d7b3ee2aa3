"""One timed translation. It runs in a process of its own, so that its peak memory can be measured."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import torch

from docfuse.records import Record
from docfuse.search.settings import Precision
from docfuse.workflow.launch import PACKAGE

Documents = list[list[str]]
SCALES = (0.7, 0.2, 0.2)  # no model has weight 0, so all three run


class Trial(Record):
    engine: Literal["docfuse", "ctranslate2", "fairseq"]
    models: Path
    """The folder that holds the model folders tm, lm and ilm."""
    pretrained: str | None = None
    """The name of a T5 model that translates English to German, in place of the folder tm."""
    fusion: Literal["none", "one LM", "static", "on-the-fly"] = "none"
    precision: Precision = "fp32"
    documents: Documents
    forced: bool = False
    """Force each translation to have one subword more than its source, for models with random weights."""
    beam: int = 12
    device: str = "cpu"
    threads: int


class Outcome(Record):
    seconds: float
    peak_gb: float
    """The peak memory of the whole process."""
    libraries_gb: float
    """The memory that the process held before it loaded a model."""
    gpu_gb: float
    lines: list[str]


def measure(trial: Trial, python: Path | None = None) -> Outcome:
    """Run the trial in a new process, with another `python` if the engine has its own environment."""
    folders = os.pathsep.join(map(str, (PACKAGE.parent, Path(__file__).resolve().parents[2])))
    environment = {**os.environ, "PYTHONPATH": folders, "OMP_NUM_THREADS": str(trial.threads)}
    command = [str(python or sys.executable), "-m", f"benchmarks.decoder.with_{trial.engine}"]
    done = subprocess.run(command, input=trial.model_dump_json(), text=True, capture_output=True, env=environment)
    if done.returncode:
        sys.exit(f"{trial.engine} failed:\n{done.stderr}")
    return Outcome.model_validate_json(done.stdout.splitlines()[-1])


def serve(load: Callable[[Trial], Callable[[Documents], list[str]]]) -> None:
    """Run the trial that `measure` sent to this process, and print its outcome.

    Loading is not timed, nor is a first sentence that prepares the weights.
    """
    trial = Trial.model_validate_json(sys.stdin.read())
    torch.set_num_threads(trial.threads)
    libraries, gpu = _memory("VmRSS"), _gpu_memory(trial)
    translate = load(trial)
    translate([[trial.documents[0][0].split()[0]]])
    start = time.perf_counter()
    lines = translate(trial.documents)
    seconds = time.perf_counter() - start
    memory = {"peak_gb": _memory("VmHWM"), "libraries_gb": libraries, "gpu_gb": _gpu_memory(trial) - gpu}
    print(json.dumps({"seconds": seconds, "lines": lines, **memory}))


def _memory(name: str) -> float:
    """Return a memory figure of this process in GB. Unlike getrusage's peak, /proc's does not include the parent's."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[name].split()[0]) * 1024 / 1e9


def _gpu_memory(trial: Trial) -> float:
    """Return the GB in use on the GPU. This is also the peak, since all three engines keep what they allocate."""
    free, total = torch.cuda.mem_get_info() if trial.device == "cuda" else (0, 0)
    return (total - free) / 1e9
