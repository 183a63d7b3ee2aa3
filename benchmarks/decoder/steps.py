"""Count what one search step of the GPU's code path asks of the device. No GPU is needed: see `counting` for the rule.

The steps are all those of translating the base workload with three models, also those in which sentences join, the
encoder runs or the shapes change. A graph's replay counts as all the operations in it, and a capture as one more wait.
"""

import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Any
from unittest.mock import patch

from benchmarks.decoder import workloads
from benchmarks.decoder.counting import Counts, counting
from benchmarks.decoder.trial import SCALES
from docfuse.api import BeamSettings, Request, Translator, load_system
from docfuse.models.scorer import Prompt
from docfuse.search.settings import Precision

FUSIONS = {"static": ",".join(map(str, SCALES)), "on-the-fly": "on-the-fly"}
BEAM = 12


@dataclass
class _Step:
    hypotheses: int
    counts: Counts = field(default_factory=Counts)
    replayed: int = 0
    """How many of the operations were inside a graph."""
    captures: int = 0


class _Recorder:
    """Stands in for CUDA graphs. Its replay does the work itself, so that the operations inside are counted."""

    def __init__(self, steps: list[_Step]) -> None:
        self._steps = steps

    def rehearse(self, work: Callable[[], None]) -> None:
        work()

    def capture(self, work: Callable[[], None]) -> Callable[[], None]:
        self._steps[-1].captures += 1

        def replay() -> None:
            step, before = self._steps[-1], self._steps[-1].counts.operations
            work()
            step.replayed += step.counts.operations - before

        return replay


@contextmanager
def _as_on_a_gpu(kind: str, steps: list[_Step]) -> Iterator[None]:
    with patch.dict(os.environ, DOCFUSE_KERNELS="0", DOCFUSE_STEP=kind):
        if kind == "plain":
            yield
        else:
            with patch("docfuse.models.native.graphs.recorder_for", lambda _: _Recorder(steps)):
                yield


def settings_for(precision: Precision) -> BeamSettings:
    """Force each translation to have one subword more than its source."""
    return BeamSettings(beam=BEAM, precision=precision, stopping="fairseq", max_length_ratio=1, max_length_extra=1)


def count(
    workload: workloads.Workload, fusion: str, kind: str = "graph", device: str = "cpu", precision: Precision = "fp32"
) -> dict[str, float]:
    """Return the figures for one of the FUSIONS and one `kind` of step. They are means unless their name says else."""
    steps: list[_Step] = []
    with _as_on_a_gpu(kind, steps):
        tm, lm, ilm = (workload.models / name for name in ("tm", "lm", "ilm"))
        system = load_system(tm, lm, ilm, FUSIONS[fusion], device)
        translator = Translator(system, settings_for(precision), len(workload.documents))
        beams, step, subwords = translator.beams, translator.beams.step, len(system.models.vocabulary)

        def counted(joining: Sequence[Prompt] = ()) -> Any:
            steps.append(_Step(BEAM * (len(beams.prompts) + len(joining))))
            with counting(steps[-1].counts, subwords):
                return step(joining)

        with patch.object(beams, "step", counted):
            list(translator.translate(map(Request, workload.documents)))
    operations, waits = (
        [each.counts.operations for each in steps],
        [each.counts.waits + each.captures for each in steps],
    )
    return {
        "steps": len(steps),
        "operations": mean(operations),
        "median_operations": median(operations),
        "most_operations": max(operations),
        "operations_in_graphs": mean(each.replayed for each in steps),
        "launches": mean(each.counts.operations - each.replayed + bool(each.replayed) for each in steps),
        "median_launches": median(each.counts.operations - each.replayed + bool(each.replayed) for each in steps),
        "captures_in_all": sum(each.captures for each in steps),
        "waits": mean(waits),
        "most_waits": max(waits),
        # These are in units of the rows that hold sentences, so rows of padding make them larger.
        "arrays": sum(each.counts.scores for each in steps) / subwords / sum(each.hypotheses for each in steps),
        "least_arrays": min(each.counts.scores / subwords / each.hypotheses for each in steps),
    }


def measure(folder: Path) -> dict[str, dict[str, float]]:
    """Count on the CPU, for each of the FUSIONS."""
    workload = workloads.base(folder, narrow=True)
    return {fusion: count(workload, fusion) for fusion in FUSIONS}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(measure(Path(temporary)), indent=1))
