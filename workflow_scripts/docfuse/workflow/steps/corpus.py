"""Read and clean a training corpus."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from docfuse.corpus.cleaning import Cleaning, clean
from docfuse.corpus.documents import Document, first_sentences, write_documents
from docfuse.corpus.orthography import lacks_spaces
from docfuse.errors import UserError
from docfuse.files import write_json
from docfuse.formats import CUTS, read_named, require_pairs
from docfuse.sources.records import TrainingSource
from docfuse.testsets.exclusion import Exclusion
from docfuse.testsets.passages import load_passages
from docfuse.workflow.plan import NOT_APPLICABLE, NOT_SUPPLIED, Job, TaskPlan, Unavailable, summary_of
from docfuse.workflow.steps.download import with_local_files
from docfuse.workflow.steps.testset import plan_whole_testset


class CorpusJob(Job):
    sources: list[TrainingSource]
    languages: tuple[str, str]
    sides: int
    """2 keeps source and target, and 1 the target alone."""
    cleaning: Cleaning
    exclude: list[Path] = []
    """Test sets whose text is removed."""
    max_sentences: int | None = None
    selection: tuple[int, int | None] = (0, None)
    """The range of cleaned documents to keep."""
    every: int = 1
    """With N, that range counts only every Nth document. The others go with the documents after the range."""

    def identity(self) -> dict[str, Any]:
        """A language without spaces counts too, so that a corpus that was filtered by its spaces is not kept."""
        is_unspaced = (self.sides == 2 or self.exclude) and any(map(lacks_spaces, self.languages[-self.sides :]))
        return super().identity() | ({"unspaced": True} if is_unspaced else {})

    def outside_data(self) -> list[Path]:
        return [path for source in self.sources for path in source.paths.values()]

    def run(self) -> None:
        counts: Counter[str] = Counter()
        excluded = (passage for path in self.exclude for passage in load_passages(path))
        exclusion = Exclusion(excluded) if self.exclude else None
        documents = (document for source in self.sources for document in _read(self, source, exclusion, counts))
        kept = _selected(clean(documents, self.cleaning, counts, self.languages[-self.sides :]), self)
        size = write_documents(self.output, first_sentences(kept, self.max_sentences) if self.max_sentences else kept)
        if not size.sentences:
            self.output.unlink()
            files = ", ".join(str(path) for path in self.outside_data())
            raise UserError(
                f"nothing is left of {files} for {self.output}; check that blank lines or ids mark its documents, "
                "and the keys `skip`, `take`, `cleaning` and `held_out`"
            )
        write_json(summary_of(self.output), {**asdict(size), "repairs": counts})
        repairs = "".join(f"; {count} {what}" for what, count in counts.items())
        print(f"{self.output}: {size.sentences} sentences in {size.documents} documents{repairs}")
        is_loose = self.sides == 1 and size.documents == size.sentences
        if (size.documents == 1 or is_loose or CUTS in counts) and self.selection[1] is None:
            print(
                f"warning: {self.output} seems to lack document boundaries; mark them with blank lines or ids, or "
                "for parallel data without any set `parallel_has_documents: false`"
            )


def plan_corpus(plan: TaskPlan, name: str) -> Path:
    """`name` is `parallel`, `mono` or `held_out`."""
    task = plan.task
    sources = task.parallel if name == "parallel" else task.mono
    if not sources or (name == "held_out" and not task.held_out):
        raise Unavailable(NOT_SUPPLIED)
    if (output := plan.path(plan.layout.corpus, corpus=name)) in plan.graph.jobs:
        return output
    job = CorpusJob(
        output=output,
        sources=[with_local_files(plan, source) for source in sources],
        languages=plan.languages,
        sides=2 if name == "parallel" else 1,
        cleaning=task.cleaning,
        exclude=[plan_whole_testset(plan, testset) for testset in task.exclude],
        max_sentences=task.max_mono_sentences if name == "mono" else None,
        selection={"parallel": (0, None), "mono": (task.held_out, None), "held_out": (0, task.held_out)}[name],
        every=1 if name == "parallel" else task.held_out_every,
    )
    return plan.add_with_summary(job)


def plan_parallel_documents(plan: TaskPlan) -> Path:
    if not plan.task.parallel_has_documents:
        raise Unavailable(NOT_APPLICABLE)
    return plan_corpus(plan, "parallel")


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
