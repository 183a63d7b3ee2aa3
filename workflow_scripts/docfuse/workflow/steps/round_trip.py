"""DocRepair's training data: each back-translated sentence is translated at random, and then noised."""

import random
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from docfuse.corpus.documents import Document, write_documents
from docfuse.corpus.shards import Shard
from docfuse.paper.models import ROUND_TRIP
from docfuse.workflow.plan import Job, Seeds, TaskPlan
from docfuse.workflow.steps.back_translate import plan_back_translation
from docfuse.workflow.steps.join import plan_synthetic

_DOCUMENTS, _SENTENCES, _SUBWORDS = 500, 512, 16_000  # at a time


class RoundTripJob(Job):
    model: Path
    corpus: Path
    temperature: float
    noise: float
    shard: Shard = Shard()

    def run(self) -> None:
        import torch

        from docfuse.models.ensemble import load_ensemble
        from docfuse.search.prompts import batches, source_limit
        from docfuse.search.sampling import draw
        from docfuse.search.system import assemble

        system, start = assemble(load_ensemble(self.model), None), time.perf_counter()
        vocabulary, limit = system.models.vocabulary, source_limit(system.models)
        generator = torch.Generator(system.models.device).manual_seed(self.shard.index)
        rng = random.Random(self.shard.index)

        def drafted(documents: list[Document]) -> Iterator[Document]:
            sources = [
                tuple(vocabulary.encode_source(source)[:limit]) for document in documents for source, _ in document
            ]
            drafts: dict[int, list[int]] = {}
            for batch in batches(range(len(sources)), lambda n: len(sources[n]), _SENTENCES, _SUBWORDS):
                drawn = draw(system, [sources[n] for n in batch], self.temperature, generator)
                drafts.update(zip(batch, drawn, strict=True))
            seen = sorted({token for draft in drafts.values() for token in draft})
            noised = ([rng.choice(seen) if rng.random() < self.noise else t for t in drafts[n]] for n in sorted(drafts))
            return ([(vocabulary.decode(next(noised)), target) for _, target in document] for document in documents)

        remaining = self.shard.documents(self.corpus)
        blocks = iter(lambda: list(islice(remaining, _DOCUMENTS)), [])
        write_documents(self.output, (document for block in blocks for document in drafted(block)))
        self.write_summary(start, cut={})


def plan_round_trip(plan: TaskPlan, corpus: str, seeds: Seeds) -> Path:
    """Another number of shards would only draw other samples, so it reruns nothing."""
    name = plan.seeded(f"{corpus}+{ROUND_TRIP}", plan.roles("backward") | plan.roles("tm"), seeds)
    whole = RoundTripJob(
        output=plan.path(plan.layout.synthetic, corpus=name),
        model=plan.model("tm", seeds),
        corpus=plan_back_translation(plan, corpus, seeds),
        **dict(plan.task.round_trip),
    )
    return plan_synthetic(plan, whole, corpus)
