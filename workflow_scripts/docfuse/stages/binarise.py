"""Encode one model's training and validation examples for fairseq."""

from collections.abc import Iterable
from itertools import chain

from docfuse.corpus.documents import Document, as_sentences, count_sentences, first_sentences, load_documents
from docfuse.corpus.testsets import load_passages
from docfuse.experiment.jobs import BinariseJob
from docfuse.files import atomic_folder, sha256, write_json
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.training.binary import SUMMARY, examples, write_dictionaries, write_split


def run(job: BinariseJob) -> None:
    vocabulary = Vocabulary.load(job.vocabulary)
    train: Iterable[Document] = chain(
        *map(load_documents, job.documents), *(as_sentences(load_documents(path)) for path in job.sentences)
    )
    if job.no_larger_than:
        train = first_sentences(train, count_sentences(job.no_larger_than))
    valid = (passage.document for passage in load_passages(job.valid))
    with atomic_folder(job.output) as folder:
        summary: dict[str, object] = {}
        for split, documents in (("train", train), ("valid", valid)):
            rows = examples(documents, vocabulary, job.sides, job.context, job.max_positions)
            summary[split] = write_split(folder, split, rows, len(job.sides))
        write_dictionaries(folder, len(vocabulary))
        write_json(folder / SUMMARY, {**summary, "sha256": sha256(*sorted(folder.iterdir()))})
