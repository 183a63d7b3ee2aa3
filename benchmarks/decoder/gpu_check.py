"""Run the GPU's tests and its benchmark in under 10 minutes, and write one file that can be sent to us."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
OUTPUT = Path("results/benchmarks/gpu-check.json")
SECONDS, TEST_SECONDS = 560, 240
NEEDED = ("torch", "pytest", "hypothesis", "transformers", "sentencepiece", "pydantic")
_KEPT_OUTPUT = 20_000  # characters


def run(arguments: list[str], seconds: float, quiet: bool) -> dict[str, Any]:
    """Run a module in a process of its own, so that a crash or a hang still leaves a report."""
    paths = os.pathsep.join(map(str, (ROOT / "workflow_scripts", ROOT)))
    options: dict[str, Any] = {"cwd": ROOT, "env": {**os.environ, "PYTHONPATH": paths, "HF_HUB_OFFLINE": "1"}}
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            command = [sys.executable, "-m", *arguments]
            done = subprocess.run(command, stdout=log if quiet else None, stderr=log, timeout=seconds, **options)
            outcome = "failed" if done.returncode else "passed"
        except subprocess.TimeoutExpired:
            outcome = "out of time"
        log.seek(0)
        return {"outcome": outcome, "output": log.read()[-_KEPT_OUTPUT:].splitlines()}


def machine(rehearses: bool) -> dict[str, Any]:
    """Describe the GPU and the software, or exit with the reason why the check cannot run."""
    if missing := [name for name in NEEDED if not find_spec(name)]:
        sys.exit(f"{sys.executable} lacks {', '.join(missing)}; install them with: pip install --editable '.[dev]'")
    import torch

    found = {"python": platform.python_version(), "torch": torch.__version__, "cuda": torch.version.cuda}
    if rehearses:
        return {"gpu": None, **found}
    if not torch.cuda.is_available():
        reason = "sees no GPU; check `nvidia-smi`" if torch.version.cuda else "is built without CUDA"
        sys.exit(
            f"This check needs an NVIDIA GPU, but torch {torch.__version__} {reason}. Nothing was measured.\n"
            "To count a GPU step's operations and waits on a CPU, run: python -m benchmarks.decoder.steps"
        )
    gpu = torch.cuda.get_device_properties(0)
    return {"gpu": gpu.name, "capability": f"{gpu.major}.{gpu.minor}", "memory_gb": gpu.total_memory / 1e9, **found}


def faults(report: dict[str, Any]) -> list[str]:
    """A benchmark that ran out of time is no fault: it keeps the figures that it has."""
    found = [f"tests: {report['tests']['outcome']}"] if report["tests"]["outcome"] != "passed" else []
    if report["benchmark"]["outcome"] == "failed" or not report["figures"]:
        found.append(f"benchmark: {report['benchmark']['outcome']}")
    for name, figures in report["figures"].items():
        if "error" in figures or figures.get("capture_failed"):
            found.append(f"{name}: {figures.get('error', 'ran without a graph')}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="try this program on a CPU, with tiny models")
    given, deadline = parser.parse_args(), time.monotonic() + SECONDS
    report: dict[str, Any] = {"machine": machine(given.rehearse)}
    print("Running the GPU's tests", flush=True)
    chosen = "replayed and on-the-fly" if given.rehearse else "cuda"
    tests = ["pytest", "-q", "--tb=short", "-k", chosen, "tests/search", "tests/models"]
    report["tests"] = run(tests, TEST_SECONDS, quiet=True)
    print(*report["tests"]["output"][-1:], flush=True)
    with tempfile.TemporaryDirectory() as folder:
        figures = Path(folder, "figures.json")
        benchmark = ["benchmarks.decoder.gpu_speed", str(figures), folder, "cpu" if given.rehearse else "cuda"]
        report["benchmark"] = run(benchmark, deadline - time.monotonic(), quiet=False)
        report["figures"] = json.loads(figures.read_text()) if figures.exists() else {}
    OUTPUT.parent.mkdir(parents=True, exist_ok=True)
    OUTPUT.write_text(json.dumps(report, indent=1) + "\n")
    print(f"\nPlease send us {OUTPUT}, also if something failed. Error messages in it may show your folders' names.")
    if found := faults(report):
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
