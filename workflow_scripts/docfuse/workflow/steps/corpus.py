"""Read and clean a training corpus."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice

from docfuse.corpus.cleaning import clean
from docfuse.corpus.documents import Document, first_sentences, write_documents
from docfuse.errors import UserError
from docfuse.files import write_json
from docfuse.formats import CUTS, read_named, require_pairs
from docfuse.sources.records import TrainingSource
from docfuse.testsets.exclusion import Exclusion
from docfuse.testsets.passages import load_passages
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.jobs import CorpusJob


def run(job: CorpusJob) -> None:
    counts: Counter[str] = Counter()
    exclusion = Exclusion(passage for path in job.exclude for passage in load_passages(path)) if job.exclude else None
    documents = (document for source in job.sources for document in _read(job, source, exclusion, counts))
    kept = _selected(clean(documents, job.cleaning, counts), job)
    size = write_documents(job.output, first_sentences(kept, job.max_sentences) if job.max_sentences else kept)
    if not size.sentences:
        job.output.unlink()
        files = ", ".join(str(path) for source in job.sources for path in source.paths.values())
        raise UserError(
            f"nothing is left of {files} for {job.output}; check that blank lines or ids mark its documents, "
            "and the keys `skip`, `take`, `cleaning` and `held_out`"
        )
    write_json(summary_of(job.output), {**asdict(size), "repairs": counts})
    repairs = "".join(f"; {count} {what}" for what, count in counts.items())
    print(f"{job.output}: {size.sentences} sentences in {size.documents} documents{repairs}")
    is_loose = job.sides == 1 and size.documents == size.sentences
    if (size.documents == 1 or is_loose or CUTS in counts) and job.selection[1] is None:
        print(
            f"warning: {job.output} seems to lack document boundaries; mark them with blank lines or ids, or "
            "for parallel data without any set `parallel_has_documents: false`"
        )


def _selected(documents: Iterator[Document], job: CorpusJob) -> Iterator[Document]:
    start, end = job.selection
    if end is not None:
        return islice(documents, start * job.every, end * job.every, job.every)
    return (document for number, document in enumerate(documents) if number >= start * job.every or number % job.every)


def _read(
    job: CorpusJob, source: TrainingSource, exclusion: Exclusion | None, counts: Counter[str]
) -> Iterator[Document]:
    reading = source.reading(counts, job.languages)
    named: Iterator[tuple[str | None, Document]] = islice(read_named(source.format, reading), *source.selection)
    named = require_pairs(named, reading) if job.sides == 2 else named
    documents = exclusion.apply(named, counts) if exclusion else (document for _, document in named)
    if job.sides == 1 and not source.is_monolingual:
        documents = ([segment[-1:] for segment in document] for document in documents)
    if not (source.detokenise or job.cleaning.normalise_punctuation):
        return documents
    from docfuse.corpus.moses import apply_moses  # slow to import

    return apply_moses(documents, job.languages[-job.sides :], source.detokenise, job.cleaning.normalise_punctuation)
