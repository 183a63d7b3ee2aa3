"""Times every engine on one workload, in turn and several times over."""

import sys
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any

import torch
from sacrebleu import corpus_bleu

from benchmarks.decoder.ceiling import operations, product_rates
from benchmarks.decoder.trial import Outcome, Trial, measure
from benchmarks.decoder.workloads import Workload
from docfuse.models.native.folder import load_model
from docfuse.models.native.kernels.linear import resolve_precision
from docfuse.subwords.vocabulary import Vocabulary

# Systems that a ratio compares run one after the other, so that a change in the machine's speed affects both.
SYSTEMS = [
    ("ctranslate2", "none", "int8"),
    ("docfuse", "none", "fastest"),
    ("docfuse", "none", "fp32"),
    ("ctranslate2", "none", "fp32"),
    ("docfuse", "static", "fastest"),
    ("docfuse", "on-the-fly", "fastest"),
    ("docfuse", "on-the-fly", "fp32"),
    ("docfuse", "static", "fp32"),
    ("fairseq", "one LM", "fp32"),
    ("fairseq", "none", "fp32"),
]


def compare(workload: Workload, device: torch.device, repeats: int, fairseq: Path | None) -> dict[str, Any]:
    present = {"docfuse": True, "ctranslate2": find_spec("ctranslate2"), "fairseq": fairseq}
    if present["ctranslate2"]:
        from benchmarks.decoder.conversion import convert

        convert(load_model(workload.models / "tm"), workload.models / "ctranslate2")
    common = {"models": workload.models, "forced": not workload.reference, "device": device.type}
    trials = {
        f"{engine}/{fusion}/{precision}": Trial.model_validate(
            {"engine": engine, "fusion": fusion, "precision": precision, "threads": torch.get_num_threads(), **common}
            | {"documents": workload.slow_sample if fusion == "one LM" else workload.documents}
        )
        for engine, fusion, precision in SYSTEMS
        if present[engine]
    }
    outcomes: dict[str, list[Outcome]] = {name: [] for name in trials}
    fastest = resolve_precision("fastest", device)
    rates: dict[str, dict[str, float]] = {"fp32": {}, fastest: {}}
    for repeat in range(repeats):
        for precision, best in rates.items():
            best |= {name: max(rate, best.get(name, 0)) for name, rate in product_rates(precision, device).items()}
        for name, trial in trials.items():
            outcomes[name].append(measure(trial, fairseq if trial.engine == "fairseq" else None))
            print(f"{repeat + 1}/{repeats} {name}: {outcomes[name][-1].seconds:.1f} s", file=sys.stderr)
    ceilings = {name: max(rates["fp32" if t.precision == "fp32" else fastest].values()) for name, t in trials.items()}
    systems = {name: _summary(workload, trial, outcomes[name], ceilings[name]) for name, trial in trials.items()}
    return {"fastest": fastest, "operations_a_second": rates, "systems": systems}


def _summary(workload: Workload, trial: Trial, outcomes: list[Outcome], ceiling: float) -> dict[str, Any]:
    lines, seconds = outcomes[0].lines, median(outcome.seconds for outcome in outcomes)
    subwords = list(map(len, map(Vocabulary.load(workload.models / "tm").encode, lines)))
    if trial.forced and subwords != [len(line.split()) + 1 for document in trial.documents for line in document]:
        sys.exit(f"{trial.engine} did not keep to the forced lengths")
    whole = workload.reference and trial.documents == workload.documents
    return {
        "seconds": [outcome.seconds for outcome in outcomes],
        "subwords": sum(subwords),
        "subwords_a_second": sum(subwords) / seconds,
        "peak_gb": max(outcome.gpu_gb or outcome.peak_gb - outcome.libraries_gb for outcome in outcomes),
        "share_of_ceiling": operations(trial, lines) / seconds / ceiling,
        "bleu": corpus_bleu(lines, [workload.reference or []]).score if whole else None,
    }
