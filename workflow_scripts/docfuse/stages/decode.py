"""Translate a test set: one line for each scored sentence."""

import sys
import time

from docfuse.corpus.testsets import load_passages
from docfuse.experiment.jobs import DecodeJob
from docfuse.files import atomic_text
from docfuse.models.ensemble import load_ensemble
from docfuse.search.documents import Request, Translator
from docfuse.search.reranking import rerank_pronouns
from docfuse.search.system import assemble
from docfuse.stages.summary import write_summary


def run(job: DecodeJob) -> None:
    models = load_ensemble(**dict(job.models))
    translator = Translator(assemble(models, job.scales), job.decoding)
    requests = [Request.of(passage) for passage in job.shard.passages(load_passages(job.testset))]
    start = time.perf_counter()
    if job.rerank_pronouns:
        documents = rerank_pronouns(translator, assemble(models.only("lm"), None), requests)
    else:
        documents = translator.translate(requests)
    with atomic_text(job.output) as stream:
        stream.writelines(f"{line}\n" for document in documents for line in document)
    write_summary(job.output, start, cut=translator.counts, device=str(models.device))
    print(f"{len(requests)} passages; cut to fit: {dict(translator.counts)}", file=sys.stderr)
