"""Time each kind of search step on a GPU, and write the figures to a file after each measurement."""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from benchmarks.decoder import steps, workloads
from benchmarks.decoder.trial import Documents
from docfuse.api import Request, Translator, load_system
from docfuse.files import write_json
from docfuse.models.native.graphs import Replayer
from docfuse.search.settings import Precision
from docfuse.search.system import System

KINDS = ("plain", "graph", "fixed")  # the others' translations are compared with those of the first
PRECISIONS: tuple[Precision, ...] = ("fastest", "fp32")
COPIES = 16


def timed(system: System, documents: Documents, precision: Precision, kind: str) -> tuple[dict[str, Any], list[str]]:
    """Translate the documents side by side. The weights are prepared beforehand, but captures are timed."""
    device, is_gpu = system.models.device, system.models.device.type == "cuda"
    gc.collect()
    if is_gpu:
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats(device)
    with patch.dict(os.environ, DOCFUSE_STEP=kind):
        translator = Translator(system, steps.settings_for(precision), len(documents))
        list(translator.translate([Request([documents[0][0].split()[0]])]))
        start = time.perf_counter()
        lines = [line for document in translator.translate(map(Request, documents)) for line in document]
        seconds = time.perf_counter() - start
    subwords = sum(len(line.split()) for line in lines)
    peak = torch.cuda.max_memory_reserved(device) / 1e9 if is_gpu else None
    figures = {"subwords_a_second": subwords / seconds, "seconds": seconds, "peak_gb": peak}
    return {**figures, "capture_failed": kind == "graph" and Replayer.failed}, lines


def measurements(folder: Path, device: str, small: bool) -> Iterator[tuple[str, Callable[[], dict[str, Any]]]]:
    """Yield each measurement with its name, the most telling first, since a slow GPU may not get through them all."""
    narrow = workloads.base(folder / "narrow", narrow=True)
    workload = narrow if small else workloads.base(folder / "base", COPIES)
    inputs = {"batch": workload.documents, "one document": workload.documents[1:2]}
    inputs = {name: [["w1 w2"]] for name in inputs} if small else inputs
    tm, lm, ilm = (workload.models / name for name in ("tm", "lm", "ilm"))
    plain: dict[tuple[str, str, str], list[str]] = {}

    @cache
    def system(fusion: str) -> System:
        if fusion == "none":
            return load_system(tm, device=device)
        return load_system(tm, lm, ilm, steps.FUSIONS[fusion], device)

    def speed(fusion: str, precision: Precision, name: str, kind: str) -> dict[str, Any]:
        figures, lines = timed(system(fusion), inputs[name], precision, kind)
        expected = plain.setdefault((fusion, precision, name), lines)
        return {**figures, "same_as_plain": sum(map(str.__eq__, lines, expected)) / len(lines)}

    for precision in PRECISIONS:
        for fusion, name, kind in product((*steps.FUSIONS, "none"), inputs, KINDS):
            yield f"{fusion}/{precision}/{name}/{kind}", partial(speed, fusion, precision, name, kind)
        if not small:
            yield f"counts/{precision}", partial(steps.count, narrow, "on-the-fly", "graph", device, precision)


def main(output: Path, folder: Path, device: str, small: bool) -> None:
    found: dict[str, dict[str, Any]] = {}
    for name, measure in measurements(folder, device, small):
        try:
            found[name] = measure()
        except Exception as error:  # one that fails is a finding too
            found[name] = {"error": f"{type(error).__name__}: {error}"}
        write_json(output, found)
        shown = (
            f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in found[name].items()
        )
        print(f"{name}: {', '.join(shown)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], small=sys.argv[3] == "cpu")
