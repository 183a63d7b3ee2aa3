"""Read and clean a training corpus."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice

from docfuse.corpus.cleaning import clean
from docfuse.corpus.documents import Document, write_documents
from docfuse.corpus.formats import read_corpus
from docfuse.corpus.sources import TrainingSource
from docfuse.errors import UserError
from docfuse.experiment.jobs import CorpusJob
from docfuse.experiment.layout import summary_of
from docfuse.files import write_json


def run(job: CorpusJob) -> None:
    counts: Counter[str] = Counter()
    documents = (document for source in job.sources for document in _read(job, source, counts))
    size = write_documents(job.output, islice(clean(documents, job.cleaning, counts), *job.selection))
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
    if size.documents == 1 and job.selection[1] is None:
        print(
            f"warning: {job.output} is one document; mark boundaries with blank lines or ids, or for parallel "
            "data without any set `parallel_has_documents: false`"
        )


def _read(job: CorpusJob, source: TrainingSource, counts: Counter[str]) -> Iterator[Document]:
    selected = islice(read_corpus(source.format, source.paths, source.encoding, counts), *source.selection)
    documents = ([segment[-len(job.languages) :] for segment in document] for document in selected)
    if not (source.detokenise or job.cleaning.normalise_punctuation):
        return documents
    from docfuse.corpus.moses import apply_moses  # slow to import

    return apply_moses(documents, job.languages, source.detokenise, job.cleaning.normalise_punctuation)
