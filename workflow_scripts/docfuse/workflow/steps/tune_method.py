"""Fit the weights that a method has of its own, such as those of noisy-channel re-ranking."""

import time
from pathlib import Path

from docfuse.corpus.documents import sample
from docfuse.files import atomic_folder
from docfuse.methods.setup import Setup
from docfuse.search.settings import BeamSettings
from docfuse.testsets.passages import load_passages
from docfuse.workflow.plan import Job, SystemPlan
from docfuse.workflow.steps.testset import plan_testset
from docfuse.workflow.steps.tune import plan_models, plan_scales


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


def plan_setup(system: SystemPlan) -> Setup:
    """All that a system reads: its models, its scales and, if its method tunes any, its weights."""
    plan, method = system.plan, system.record.method
    helpers = {role: plan.model(name, system.seeds) for role, name in method.helper_names().items()}
    setup = Setup(method=method, models=plan_models(system), scales=plan_scales(system), helpers=helpers)
    if method.reads_word_lists:
        setup = setup.model_copy(update={"languages": plan.languages, "word_lists": plan.task.word_lists})
    if not (testsets := {name: plan_testset(plan, name) for name in method.tuning_sets()}):
        return setup
    # The weights lie where a system's fusion scales do, or beside them if it has both.
    output = system.path(system.layout.scales + (".weights" if setup.scales else ""))
    documents = system.config.tuning.documents if "valid" in testsets else None
    job = TuneMethodJob(output=output, system=setup, testsets=testsets, documents=documents, decoding=system.decoding())
    return setup.model_copy(update={"weights": plan.add_with_summary(job)})
