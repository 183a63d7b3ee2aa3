"""Read a validation, test or challenge set. Nothing is dropped from it."""

import sys
from collections import Counter

from docfuse.corpus.documents import sample
from docfuse.errors import UserError
from docfuse.sources.testsets import read_passages
from docfuse.testsets.passages import shuffle_context, write_passages
from docfuse.workflow.plan.jobs import TestsetJob


def run(job: TestsetJob) -> None:
    source, repairs = job.source, Counter[str]()
    passages = read_passages(source, repairs, job.languages)
    if source.without_sample:
        taken = {(*p.source_context, *p.source) for p in sample(passages, source.without_sample, source.seed)}
        if not (passages := [p for p in passages if (*p.source_context, *p.source) not in taken]):  # repeats too
            raise UserError(f"nothing is left for {job.output}; lower its `without_sample`")
    if source.sample:
        passages = sample(passages, source.sample, source.seed)
    if source.shuffle_context:
        passages = shuffle_context(passages, source.seed)
    write_passages(job.output, passages)
    print(f"{len(passages)} passages; repairs: {dict(repairs)}", file=sys.stderr)
