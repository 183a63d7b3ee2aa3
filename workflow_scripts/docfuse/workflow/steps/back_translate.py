"""Back-translate one shard of the monolingual documents, each sentence alone (section 5)."""

import time
from itertools import tee

from docfuse.corpus.documents import write_documents
from docfuse.models.ensemble import load_ensemble
from docfuse.search.documents import Request, Translator
from docfuse.search.system import assemble
from docfuse.workflow.plan.jobs import BackTranslateJob
from docfuse.workflow.steps.summary import write_summary


def run(job: BackTranslateJob) -> None:
    documents = job.shard.documents(job.corpus, job.max_sentences)
    requests, targets = tee(Request([text for (text,) in document]) for document in documents)
    translator = Translator(assemble(load_ensemble(job.model), None), job.decoding)
    start = time.perf_counter()
    pairs = zip(translator.translate(requests), targets, strict=True)
    write_documents(job.output, (list(zip(source, target.source, strict=True)) for source, target in pairs))
    write_summary(job.output, start, cut=translator.counts)
