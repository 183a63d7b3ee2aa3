"""Translate a test set with a system's method: one line for each scored sentence."""

import sys
import time
from pathlib import Path

from docfuse.corpus.shards import Shard
from docfuse.files import atomic_text
from docfuse.methods.setup import Setup
from docfuse.search.requests import Request
from docfuse.search.settings import BeamSettings
from docfuse.testsets.passages import load_passages
from docfuse.workflow.plan import NOT_APPLICABLE, NOT_SUPPLIED, Job, SystemPlan, Unavailable
from docfuse.workflow.steps.join_translation import JoinTranslationJob
from docfuse.workflow.steps.testset import plan_testset
from docfuse.workflow.steps.tune_method import plan_setup


class DecodeJob(Job):
    system: Setup
    testset: Path
    decoding: BeamSettings
    shard: Shard = Shard()

    def run(self) -> None:
        from docfuse.methods.running import Translator, load

        requests = list(map(Request.of, self.shard.passages(load_passages(self.testset))))
        translator, start = Translator(load(self.system), self.decoding), time.perf_counter()
        with atomic_text(self.output) as stream:
            stream.writelines(f"{line}\n" for document in translator.translate(requests) for line in document)
        self.write_summary(start, cut=translator.counts, device=str(translator.models.device))
        print(f"{len(requests)} passages; cut to fit: {dict(translator.counts)}", file=sys.stderr)


def plan_translation(system: SystemPlan, testset: str) -> Path:
    plan, outside = system.plan, system.record.translations
    if outside is not None:
        if testset not in outside.get(plan.name, {}):
            raise Unavailable(NOT_SUPPLIED)
        return outside[plan.name][testset]
    if system.record.tm is None:
        raise Unavailable(NOT_APPLICABLE)
    if (output := system.path(plan.layout.translation, testset=testset)) in plan.graph.jobs:
        return output
    whole = DecodeJob(
        output=output, testset=plan_testset(plan, testset), system=plan_setup(system), decoding=system.decoding()
    )
    source, is_ablated = plan.config.testset(plan.name, testset), plan.config.ablated(plan.name, testset)[1]
    if not source or source.shards == 1 or is_ablated:
        return plan.add_with_summary(whole)
    shards = plan.add_shards(whole, source.shards, plan.layout.translation_shard, system=system.name, testset=testset)
    return plan.add_with_summary(JoinTranslationJob(output=output, shards=shards), same_as=whole)
