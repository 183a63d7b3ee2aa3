"""Measures the three fused models on ten times the input, and on the input as one long document."""

import sys
from statistics import median
from typing import Any

import torch

from benchmarks.decoder.trial import SCALES, Documents, Outcome, Trial, measure
from benchmarks.decoder.workloads import Workload
from docfuse.api import BeamSettings, Request, Translator, load_system
from docfuse.search.settings import Precision
from docfuse.subwords.vocabulary import Vocabulary

_SAMPLE = 200  # sentences; the long document's first, which reach over several of its cuts


def _fused(workload: Workload, documents: Documents, device: torch.device, precision: Precision) -> Outcome:
    common: dict[str, Any] = {"forced": not workload.reference, "device": device.type, "precision": precision}
    threads = torch.get_num_threads()
    return measure(
        Trial(engine="docfuse", models=workload.models, fusion="static", documents=documents, threads=threads, **common)
    )


def tenfold(workload: Workload, device: torch.device) -> dict[str, float]:
    """Measure how time and memory grow with ten copies of the input.

    Each copy's sentences end in the copy's number, since the decoder would search equal sentences only once.
    """
    copies = [[[f"{line} {copy}" for line in lines] for lines in workload.documents] for copy in range(10)]
    once = _fused(workload, copies[0], device, "fastest")
    ten = _fused(workload, [document for copy in copies for document in copy], device, "fastest")
    measured = {"seconds": once.seconds, "peak_gb": once.peak_gb}
    return measured | {"time_growth": ten.seconds / once.seconds, "memory_growth": ten.peak_gb / once.peak_gb}


def one_document(workload: Workload, device: torch.device, repeats: int = 3) -> dict[str, float]:
    """Compare the subwords a second on all sentences as one document with those on the separate documents, in fp32.

    The two run in turn, and each rate is the median of `repeats` runs. Exits if the long document's start is not what
    going sentence by sentence gives. That is checked only on a CPU, since a GPU's rounding depends on the batch.
    """
    whole = [line for lines in workload.documents for line in lines]
    encode = Vocabulary.load(workload.models / "tm").encode
    runs = [[_fused(workload, each, device, "fp32") for each in ([whole], workload.documents)] for _ in range(repeats)]
    if device.type == "cpu" and runs[0][0].lines[:_SAMPLE] != _in_order(workload, whole[:_SAMPLE]):
        sys.exit("the translation of one long document differs from that of going sentence by sentence")
    joined, separate = (
        median(sum(len(encode(line)) for line in outcome.lines) / outcome.seconds for outcome in own)
        for own in zip(*runs, strict=True)
    )
    return {"sentences": len(whole), "one_document": joined, "documents": separate, "ratio": joined / separate}


def _in_order(workload: Workload, document: list[str]) -> list[str]:
    tm, lm, ilm = (workload.models / name for name in ("tm", "lm", "ilm"))
    system = load_system(tm, lm, ilm, ",".join(map(str, SCALES)), "cpu")
    translator = Translator(system, BeamSettings(beam=12, stopping="fairseq"), guesses=False)
    return next(translator.translate([Request(document)]))
