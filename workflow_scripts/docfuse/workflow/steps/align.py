"""Align a test set's source with its reference, or with a translation."""

from docfuse.corpus.documents import load_documents, sample
from docfuse.files import write_text
from docfuse.formats.plumbing.text import read_lines
from docfuse.metrics.alignment import align, format_links
from docfuse.testsets.passages import load_passages, read_translation
from docfuse.workflow.plan.jobs import AlignJob

_MOST_PAIRS = 50_000  # of the parallel data, for the aligner to learn from


def run(job: AlignJob) -> None:
    passages = load_passages(job.testset)
    references = [segment for passage in passages for segment in passage.document]
    parallel = (segment for document in load_documents(job.corpus) for segment in document) if job.corpus else ()
    training = sample(parallel, _MOST_PAIRS, seed=1)
    if job.translation and job.reference_links:
        pairs = [
            (source, text)
            for (source, _), text in zip(references, read_translation(job.translation, passages), strict=True)
        ]
        # The aligner's chance must not set a translation apart from a reference that it equals.
        known = dict(zip(references, read_lines(job.reference_links), strict=True))
        found = align(pairs, [*references, *training])
        lines = [known.get(pair, format_links(links)) for pair, links in zip(pairs, found, strict=True)]
    else:
        known = dict(zip(references, map(format_links, align(references, training)), strict=True))
        lines = [known[pair] for pair in references]
    write_text(job.output, "".join(f"{line}\n" for line in lines))
