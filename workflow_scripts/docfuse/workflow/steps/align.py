"""Align a test set's source with its reference, or with a translation."""

from contextlib import suppress
from pathlib import Path

from docfuse.corpus.documents import load_documents, sample
from docfuse.files import write_text
from docfuse.formats.plumbing.text import read_lines
from docfuse.testsets.passages import load_passages, read_translation
from docfuse.workflow.plan import Job, SystemPlan, Unavailable
from docfuse.workflow.steps.corpus import plan_corpus

_MOST_PAIRS = 50_000  # of the parallel data, for the aligner to learn from


class AlignJob(Job):
    testset: Path
    corpus: Path | None
    translation: Path | None = None
    """Without a translation, the job aligns the reference."""
    reference_links: Path | None = None

    def run(self) -> None:
        from docfuse.metrics.alignment import align, format_links

        passages = load_passages(self.testset)
        references = [segment for passage in passages for segment in passage.document]
        parallel = (segment for document in load_documents(self.corpus) for segment in document) if self.corpus else ()
        training = sample(parallel, _MOST_PAIRS, seed=1)
        if self.translation and self.reference_links:
            texts = read_translation(self.translation, passages)
            pairs = [(source, text) for (source, _), text in zip(references, texts, strict=True)]
            # The aligner samples at random, so a translation that equals its reference takes the reference's links.
            known = dict(zip(references, read_lines(self.reference_links), strict=True))
            found = align(pairs, [*references, *training])
            lines = [known.get(pair, format_links(links)) for pair, links in zip(pairs, found, strict=True)]
        else:
            known = dict(zip(references, map(format_links, align(references, training)), strict=True))
            lines = [known[pair] for pair in references]
        write_text(self.output, "".join(f"{line}\n" for line in lines))


def plan_alignments(system: SystemPlan, testset: Path, translation: Path) -> tuple[Path, Path]:
    """The links of the translation, and those of the reference, which all systems share."""
    plan, corpus = system.plan, None
    with suppress(Unavailable):
        corpus = plan_corpus(plan, "parallel")
    own, shared = (
        plan.path(plan.layout.alignment, system=n, testset=testset.stem) for n in (system.name, "_reference")
    )
    plan.graph.add(reference := AlignJob(output=shared, testset=testset, corpus=corpus))
    plan.graph.add(reference.model_copy(update={"output": own, "translation": translation, "reference_links": shared}))
    return own, shared
