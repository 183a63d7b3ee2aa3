"""Translate a test set: one line for each scored sentence."""

import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from docfuse.files import atomic_text, read_json
from docfuse.methods.doc_repair import repaired
from docfuse.methods.noisy_channel import ChannelSearch
from docfuse.methods.pronoun_reranking import rerank_pronouns
from docfuse.models.ensemble import load_ensemble
from docfuse.search.documents import Request, Translator
from docfuse.search.settings import CHANNEL_WEIGHTS, ChannelWeights
from docfuse.search.system import assemble
from docfuse.testsets.passages import load_passages
from docfuse.testsets.word_lists import load_word_lists
from docfuse.workflow.plan.jobs import DecodeJob
from docfuse.workflow.steps.summary import write_summary


def run(job: DecodeJob) -> None:
    models = load_ensemble(**dict(job.models))
    second = job.repair or (job.channel and job.channel.backward)
    other = assemble(load_ensemble(second), None) if second else None
    requests = [Request.of(passage) for passage in job.shard.passages(load_passages(job.testset))]
    translator = Translator(assemble(models, None if job.rerank_pronouns or job.channel else job.scales), job.decoding)
    start = time.perf_counter()
    documents: Iterable[Sequence[str]]
    if job.channel and other and isinstance(job.scales, Path):
        weights = ChannelWeights(**read_json(job.scales / CHANNEL_WEIGHTS))
        documents = ChannelSearch(models, other, job.decoding, requests).best(weights, job.channel.paths)
    elif job.rerank_pronouns:
        judge = assemble(models if job.scales else models.only("lm"), job.scales)
        documents = rerank_pronouns(translator, judge, requests, load_word_lists(job.languages, job.word_lists).rerank)
    else:
        documents = repaired(translator, other, requests) if other else translator.translate(requests)
    with atomic_text(job.output) as stream:
        stream.writelines(f"{line}\n" for document in documents for line in document)
    write_summary(job.output, start, cut=translator.counts, device=str(models.device))
    print(f"{len(requests)} passages; cut to fit: {dict(translator.counts)}", file=sys.stderr)
