"""Measures the three fused models on ten times the input, and on a single document, which cannot be batched."""

from typing import Any

import torch

from benchmarks.decoder.trial import Documents, Outcome, Trial, measure
from benchmarks.decoder.workloads import Workload
from docfuse.search.settings import Precision
from docfuse.subwords.vocabulary import Vocabulary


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


def one_document(workload: Workload, sentences: int, device: torch.device) -> dict[str, float]:
    """Return the subwords a second on one document, in fp32 and in the fastest precision."""
    document = [line for lines in workload.documents for line in lines][:sentences]
    encode, rates = Vocabulary.load(workload.models / "tm").encode, {"sentences": float(sentences)}
    precision: Precision
    for precision in ("fp32", "fastest"):
        outcome = _fused(workload, [document], device, precision)
        rates[precision] = sum(len(encode(line)) for line in outcome.lines) / outcome.seconds
    return rates
