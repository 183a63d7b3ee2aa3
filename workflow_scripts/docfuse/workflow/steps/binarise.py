"""Encode one model's training and validation examples for fairseq, in shards."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from docfuse.corpus.documents import Document, as_sentences, count_sentences, first_sentences, load_documents
from docfuse.files import atomic_folder, checksum, write_json
from docfuse.models.manifest import Window
from docfuse.paper.models import MIXES, ROUND_TRIP
from docfuse.subwords.packing import Packer
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.testsets.passages import load_passages
from docfuse.training.binary import (
    SUMMARY,
    Example,
    examples,
    shard_folders,
    write_dictionaries,
    write_in_order,
    write_split,
)
from docfuse.workflow.plan import Job, Seeds, TaskPlan
from docfuse.workflow.steps.back_translate import plan_mix, plan_round_trip
from docfuse.workflow.steps.corpus import plan_corpus, plan_parallel_documents
from docfuse.workflow.steps.testset import plan_testset
from docfuse.workflow.steps.vocabulary import plan_vocabulary

_MOST_HELD_OUT = 3000  # held-out sentences that stand in for a validation set
_LEAST_EXAMPLES = 50  # in a shard, so that chance leaves none empty


class BinariseJob(Job):
    vocabulary: Path
    documents: list[Path]
    sentences: list[Path]
    no_larger_than: Path | None
    valid: Path
    sides: tuple[int, ...]
    context: int
    max_positions: int
    shard_examples: int
    window: Window | None = None
    in_order: bool = False
    """Store each sentence pair once, in its document's order. Training then looks up the context."""

    def run(self) -> None:
        packer = Packer(Vocabulary.load(self.vocabulary))
        loose = (as_sentences(load_documents(path)) for path in self.sentences)
        train = chain(*map(load_documents, self.documents), *loose)
        size = sum(map(count_sentences, self.documents + self.sentences))
        size = min(size, count_sentences(self.no_larger_than)) if self.no_larger_than else size
        if self.valid.suffix == ".jsonl":
            valid = (passage.document for passage in load_passages(self.valid))
        else:
            valid = (document for document in first_sentences(load_documents(self.valid), _MOST_HELD_OUT))
        count = math.ceil(size / max(self.shard_examples, _LEAST_EXAMPLES))
        if self.in_order:  # no document is divided
            count = sum(1 for _ in islice(chain(*map(load_documents, self.documents)), count))
        with atomic_folder(self.output) as folder:
            shards = shard_folders(folder, count)
            for shard in shards:
                shard.mkdir()
            write_dictionaries(shards[0], len(packer.vocabulary))
            summary: dict[str, object] = {"shards": len(shards)}
            splits = (("train", first_sentences(train, size), shards), ("valid", valid, shards[:1]))
            for split, documents, places in splits:
                summary[split] = self._write(places, split, documents, packer)
            files = [file for shard in shards for file in sorted(shard.iterdir())]
            write_json(folder / SUMMARY, {**summary, "sha256": checksum("sha256", *files)})

    def _write(self, shards: list[Path], split: str, documents: Iterable[Document], packer: Packer) -> int:
        def rows(part: Iterable[Document]) -> Iterator[Example]:
            return examples(part, packer, self.sides, self.context, self.max_positions, self.window)

        if self.in_order:
            return write_in_order(shards, split, (list(rows([document])) for document in documents), packer)
        return write_split(shards, split, rows(documents), len(self.sides), packer)


def plan_binary(plan: TaskPlan, model: str, context: int, seeds: Seeds) -> Path:
    task, record = plan.task, plan.task.records[model]
    roles = plan.roles("backward") if record.uses_back_translation else set()
    if ROUND_TRIP in record.documents:
        roles, valid = roles | plan.roles("tm"), plan_round_trip(plan, "held_out", seeds)
    elif task.parallel or "valid" in task.testsets:
        valid = plan_testset(plan, "valid")
    else:
        valid = plan_corpus(plan, "held_out")
    # A document LM can do without the parallel data's target side.
    sentences = [text for text in record.sentences if task.parallel or not record.documents]
    name = f"{record.documents[0]}.in_order" if record.design else model  # all architectures read the same
    job = BinariseJob(
        output=plan.path(plan.layout.binary, model=plan.seeded(name, roles, seeds)),
        vocabulary=plan_vocabulary(plan, record),
        documents=[_plan_text(plan, text, seeds, with_context=True) for text in record.documents],
        sentences=[_plan_text(plan, text, seeds, with_context=False) for text in sentences],
        no_larger_than=plan_corpus(plan, record.no_larger_than) if record.no_larger_than else None,
        valid=valid,
        sides=record.sides,
        context=0 if record.design else context,
        window=None if record.design else record.window,
        in_order=bool(record.design),
        max_positions=getattr(task.recipes, record.recipe).max_positions,
        shard_examples=task.shard_examples,
    )
    return plan.graph.add(job)


def _plan_text(plan: TaskPlan, name: str, seeds: Seeds, with_context: bool) -> Path:
    if name == ROUND_TRIP:
        return plan_round_trip(plan, "mono", seeds)
    if name in MIXES:
        return plan_mix(plan, name, seeds)
    return plan_parallel_documents(plan) if name == "parallel" and with_context else plan_corpus(plan, name)
