"""Fit the weights that a method has of its own, such as those of noisy-channel re-ranking."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.corpus.documents import sample
from docfuse.files import atomic_folder
from docfuse.methods.setup import Setup
from docfuse.search.settings import BeamSettings
from docfuse.testsets.passages import load_passages
from docfuse.workflow.plan.job import Job
from docfuse.workflow.steps.testset import plan_testset

if TYPE_CHECKING:
    from docfuse.workflow.plan.system import SystemPlan


class TuneMethodJob(Job):
    system: Setup
    testsets: dict[str, Path]
    documents: int | None
    """The size of the sample that is taken of the set `valid`."""
    decoding: BeamSettings

    def run(self) -> None:
        from docfuse.methods.running import Translator, load

        sets = {name: load_passages(path) for name, path in self.testsets.items()}
        if self.documents:
            sets["valid"] = sample(sets["valid"], self.documents, seed=1)
        translator, start = Translator(load(self.system), self.decoding), time.perf_counter()
        with atomic_folder(self.output) as folder:
            self.system.method.tune(translator, sets, folder)
        self.write_summary(start)


def plan_weights(system: SystemPlan) -> Path | None:
    """The weights lie where a system's fusion scales do, or beside them if it has both."""
    if not (names := system.record.method.tuning_sets()):
        return None
    output = system.path(system.layout.scales + ".weights" * (system.record.scales is not None))
    job = TuneMethodJob(
        output=output,
        system=system.untuned_setup(),
        testsets={name: plan_testset(system.plan, name) for name in names},
        documents=system.config.tuning.documents if "valid" in names else None,
        decoding=system.decoding(),
    )
    return system.plan.add_with_summary(job)
