"""Back-translate one shard of the monolingual documents, each sentence alone (section 5)."""

import time
from itertools import tee
from pathlib import Path

from docfuse.corpus.documents import write_documents
from docfuse.corpus.shards import Shard
from docfuse.search.requests import Request
from docfuse.search.settings import BeamSettings
from docfuse.workflow.plan import Job, Seeds, TaskPlan
from docfuse.workflow.steps.corpus import plan_corpus
from docfuse.workflow.steps.join import plan_synthetic


class BackTranslateJob(Job):
    model: Path
    corpus: Path
    max_sentences: int | None
    shard: Shard = Shard()
    decoding: BeamSettings

    def run(self) -> None:
        from docfuse.models.ensemble import load_ensemble
        from docfuse.search.documents import Translator
        from docfuse.search.system import assemble

        documents = self.shard.documents(self.corpus, self.max_sentences)
        requests, targets = tee(Request([text for (text,) in document]) for document in documents)
        translator = Translator(assemble(load_ensemble(self.model), None), self.decoding)
        start = time.perf_counter()
        pairs = zip(translator.translate(requests), targets, strict=True)
        write_documents(self.output, (list(zip(source, target.source, strict=True)) for source, target in pairs))
        self.write_summary(start, cut=translator.counts)


def plan_back_translation(plan: TaskPlan, corpus: str, seeds: Seeds) -> Path:
    """`corpus` is `mono` or `held_out`. The config's `decoding` is not used, so changing it retrains nothing."""
    settings = plan.task.back_translation
    output = plan.path(plan.layout.synthetic, corpus=plan.seeded(corpus, plan.roles("backward"), seeds))
    if output in plan.graph.jobs:
        return output
    whole = BackTranslateJob(
        output=output,
        model=plan.model("backward", seeds),
        corpus=plan_corpus(plan, corpus),
        max_sentences=settings.max_sentences if corpus == "mono" else None,
        decoding=BeamSettings(beam=settings.beam, precision=settings.precision),
    )
    return plan_synthetic(plan, whole, corpus)
