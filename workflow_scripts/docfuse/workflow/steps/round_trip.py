"""DocRepair's training data: each back-translated sentence is translated at random, and then noised."""

import random
import time
from collections.abc import Iterator
from itertools import islice

import torch

from docfuse.corpus.documents import Document, write_documents
from docfuse.models.ensemble import load_ensemble
from docfuse.search.prompts import batches, source_limit
from docfuse.search.sampling import draw
from docfuse.search.system import assemble
from docfuse.workflow.plan.jobs import RoundTripJob
from docfuse.workflow.steps.summary import write_summary

_DOCUMENTS, _SENTENCES, _SUBWORDS = 500, 512, 16_000  # at a time


def run(job: RoundTripJob) -> None:
    system, start = assemble(load_ensemble(job.model), None), time.perf_counter()
    vocabulary, limit = system.models.vocabulary, source_limit(system.models)
    generator = torch.Generator(system.models.device).manual_seed(job.shard.index)
    rng = random.Random(job.shard.index)

    def drafted(documents: list[Document]) -> Iterator[Document]:
        sources = [tuple(vocabulary.encode_source(source)[:limit]) for document in documents for source, _ in document]
        drafts: dict[int, list[int]] = {}
        for batch in batches(range(len(sources)), lambda n: len(sources[n]), _SENTENCES, _SUBWORDS):
            drafts.update(
                zip(batch, draw(system, [sources[n] for n in batch], job.temperature, generator), strict=True)
            )
        seen = sorted({token for draft in drafts.values() for token in draft})
        noised = ([rng.choice(seen) if rng.random() < job.noise else t for t in drafts[n]] for n in range(len(sources)))
        return ([(vocabulary.decode(next(noised)), target) for _, target in document] for document in documents)

    remaining = job.shard.documents(job.corpus)
    blocks = iter(lambda: list(islice(remaining, _DOCUMENTS)), [])
    write_documents(job.output, (document for block in blocks for document in drafted(block)))
    write_summary(job.output, start, cut={})
