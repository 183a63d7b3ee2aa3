"""Encode one model's training and validation examples for fairseq, in shards."""

import math
from itertools import chain

from docfuse.corpus.documents import as_sentences, count_sentences, first_sentences, load_documents
from docfuse.files import atomic_folder, checksum, write_json
from docfuse.subwords.packing import Packer
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.testsets.passages import load_passages
from docfuse.training.binary import SUMMARY, examples, shard_folders, write_dictionaries, write_split
from docfuse.workflow.plan.jobs import BinariseJob

_MOST_HELD_OUT = 3000  # sentences, where they stand in for a validation set
_LEAST_EXAMPLES = 50  # a shard, so that chance leaves none empty


def run(job: BinariseJob) -> None:
    packer = Packer(Vocabulary.load(job.vocabulary))
    train = chain(*map(load_documents, job.documents), *(as_sentences(load_documents(path)) for path in job.sentences))
    size = sum(map(count_sentences, job.documents + job.sentences))
    size = min(size, count_sentences(job.no_larger_than)) if job.no_larger_than else size
    if job.valid.suffix == ".jsonl":
        valid = (passage.document for passage in load_passages(job.valid))
    else:
        valid = (document for document in first_sentences(load_documents(job.valid), _MOST_HELD_OUT))
    with atomic_folder(job.output) as folder:
        shards = shard_folders(folder, math.ceil(size / max(job.shard_examples, _LEAST_EXAMPLES)))
        for shard in shards:
            shard.mkdir()
        write_dictionaries(shards[0], len(packer.vocabulary))
        summary: dict[str, object] = {"shards": len(shards)}
        for split, documents, places in (("train", first_sentences(train, size), shards), ("valid", valid, shards[:1])):
            rows = examples(documents, packer, job.sides, job.context, job.max_positions, job.window)
            summary[split] = write_split(places, split, rows, len(job.sides), packer)
        files = [file for shard in shards for file in sorted(shard.iterdir())]
        write_json(folder / SUMMARY, {**summary, "sha256": checksum("sha256", *files)})
