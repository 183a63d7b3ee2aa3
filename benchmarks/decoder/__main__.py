"""Measure the decoder and grid search, write results/benchmarks/, and fail beyond a limit."""

import argparse
import platform
import re
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import torch

from benchmarks.decoder import grid, preset, pretrained, scaling, speed, steps, workloads
from benchmarks.decoder.ratios import LIMITS, ratios
from docfuse.files import read_json, write_json
from docfuse.models.device import choose_device
from docfuse.models.native.kernels.compiler import kernels_for

OUTPUT = Path("results/benchmarks")
PARTS = ("base", "chat", "scaling", "pretrained", "preset", "gpu_step", "grid", "racing")


def measurements(folder: Path, device: torch.device, repeats: int) -> dict[str, Callable[[], dict[str, Any]]]:
    """Return the function that measures each of the PARTS."""
    base = cache(lambda: workloads.base(folder / "base", copies=1 if device.type == "cpu" else 32))
    chat = cache(lambda: workloads.chat(folder / "chat"))
    fairseq, journals = _fairseq_python(device), folder / "journals"

    def task(place: Path, beam: int) -> grid.Tuner:
        return grid.Tuner(place, str(device), beam)

    return {
        "base": lambda: speed.compare(base(), device, repeats, fairseq),
        "chat": lambda: speed.compare(chat(), device, repeats, fairseq),
        "scaling": lambda: {
            "tenfold": scaling.tenfold(chat(), device),
            "one_document": scaling.one_document(chat(), device, repeats),
        },
        "pretrained": lambda: {"start_up": pretrained.start_up(2 * repeats + 1), **pretrained.compare(folder, device)},
        "preset": lambda: preset.measure(options=["--device", device.type]),
        "gpu_step": lambda: {"fusions": steps.measure(folder / "narrow")},
        "grid": lambda: {
            "racing": grid.racing_cost(task(workloads.CHAT, 12), journals),
            "exact": grid.exact_cost(task(workloads.CHAT, 12)),
        },
        "racing": lambda: {
            "chat": grid.racing_quality(task(workloads.CHAT, 12), journals),
            "demo": grid.planted_gain(task(workloads.DEMO, 4), journals),
        },
    }


def _fairseq_python(device: torch.device) -> Path | None:
    """Find the Python of a fairseq environment that the workflow has built for this kind of device."""
    pattern = "*/bin/fairseq-generate" if device.type == "cpu" else "cuda-*/*/bin/fairseq-generate"
    return next((program.with_name("python") for program in Path(".snakemake/conda").glob(pattern)), None)


def _processor() -> str:
    """The CPU's name and the width of the kernels' vectors, on which the ratios depend."""
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    kernels = kernels_for(torch.device("cpu"))
    return f"{(names or [platform.machine()])[0]}, {f'{32 * kernels.lanes}-bit' if kernels else 'no'} kernels"


def show(parts: dict[str, Any]) -> None:
    for workload in ("base", "chat"):
        if workload in parts:
            print(f"\n{workload:32}subwords/s  peak GB  of ceiling   BLEU")
            for name, s in parts[workload]["systems"].items():
                bleu = "" if s["bleu"] is None else f"{s['bleu']:7.2f}"
                print(f"{name:32}{s['subwords_a_second']:10.1f}{s['peak_gb']:9.2f}{s['share_of_ceiling']:12.0%}{bleu}")
    if "preset" in parts:
        print("\nA film of {cues} cues takes {seconds:.0f} s and {peak_gb:.1f} GB.".format(**parts["preset"]["film"]))
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="the others keep their last results")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="of each engine's run (default: 3)")
    parser.add_argument("--device", default="auto", help="auto (the default), cpu or cuda")
    given = parser.parse_args()
    device = choose_device(given.device)
    processor = torch.cuda.get_device_name(device) if device.type == "cuda" else _processor()
    machine = {"device": processor, "threads": torch.get_num_threads(), "torch": torch.__version__}
    with tempfile.TemporaryDirectory() as folder:
        measure = measurements(Path(folder), device, given.repeats)
        for part in given.parts:
            write_json(OUTPUT / f"{part}.json", {"machine": machine, **measure[part]()})

    parts = {part: read_json(path) for part in PARTS if (path := OUTPUT / f"{part}.json").exists()}
    parts = {part: measured for part, measured in parts.items() if measured["machine"] == machine}
    write_json(OUTPUT / "ratios.json", found := dict(ratios(parts)))
    show(parts)
    print(processor)
    for key, limit in LIMITS.items():
        print(f"{key:24}{f'{found[key]:.2f}' if key in found else 'not run':>8}   {limit}")
    if missed := [key for key, value in found.items() if not LIMITS[key].allows(value)]:
        sys.exit(f"beyond the limit: {', '.join(missed)}")


if __name__ == "__main__":
    main()
