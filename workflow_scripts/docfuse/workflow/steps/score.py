"""Score a translation, and make what some metrics need first: word alignments and COMET's model."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from docfuse.corpus.documents import load_documents, sample
from docfuse.corpus.languages import bleu_tokeniser
from docfuse.files import atomic_folder, fingerprint, write_text
from docfuse.formats.plumbing.text import read_lines
from docfuse.metrics.alignment import parse_links
from docfuse.metrics.base import Links, Segments
from docfuse.metrics.comet import use_hub_cache
from docfuse.metrics.registry import METRICS, metric_named
from docfuse.metrics.score import Score, documents_of
from docfuse.testsets.passages import load_passages, read_translation
from docfuse.testsets.word_lists import load_word_lists
from docfuse.workflow.plan import Job, SystemPlan, Unavailable
from docfuse.workflow.steps.corpus import plan_corpus
from docfuse.workflow.steps.decode import plan_translation
from docfuse.workflow.steps.testset import plan_testset

_MOST_PAIRS = 50_000  # of the parallel data, for the aligner to learn from


class ScoreJob(Job):
    """Score one translation by one metric."""

    testset: Path
    translation: Path
    metric: str
    comet: str | None = None
    comet_files: Path | None = None
    languages: tuple[str, str] = ("en", "de")
    word_lists: Path | None = None
    hypothesis_links: Path | None = None
    reference_links: Path | None = None

    def identity(self) -> dict[str, Any]:
        """A tokeniser other than BLEU's usual one counts too, so that a score that was made without it is not kept."""
        tokeniser = METRICS[self.metric].is_tokenised and bleu_tokeniser(self.languages[1])
        return super().identity() | ({"tokeniser": tokeniser} if tokeniser else {})

    def run(self) -> None:
        if self.comet_files:
            use_hub_cache(self.comet_files, offline=True)
        metric, passages = metric_named(self.metric, "text", "comet"), load_passages(self.testset)
        segments = Segments(
            read_translation(self.translation, passages),
            [[sentence for passage in passages for sentence in passage.reference]],
            source=[sentence for passage in passages for sentence in passage.source],
            flipped=[passage.wrong[0] for passage in passages] if metric.needs == "flipped" else None,
            documents=[number for number, passage in enumerate(passages) for _ in passage.source],
            items=[passage for passage in passages for _ in passage.source],
            hypothesis_links=_links(self.hypothesis_links),
            reference_links=_links(self.reference_links),
            languages=self.languages,
            words=load_word_lists(self.languages, self.word_lists),
            comet_model=self.comet,
        )
        Score.of(metric.measure(segments), documents_of(passages), self.lineage).save(self.output)


def plan_score(system: SystemPlan, output: Path, testset: str, name: str) -> Path:
    plan, metric = system.plan, METRICS[name]
    passages, translation = plan_testset(plan, testset), plan_translation(system, testset)
    more: dict[str, Any] = {}
    if metric.is_tokenised and bleu_tokeniser(plan.languages[1]):
        more |= {"languages": plan.languages}
    if metric.words or metric.of_documents:
        more |= {"languages": plan.languages, "word_lists": plan.task.word_lists}
    if metric.kind == "comet" and (model := system.config.comet):
        fetch = FetchCometJob(output=plan.path(plan.layout.comet_model, key=fingerprint(model)), model=model)
        more |= {"comet": model, "comet_files": plan.graph.add(fetch)}
    if metric.aligned:
        more["hypothesis_links"], more["reference_links"] = plan_alignments(system, passages, translation)
    return plan.graph.add(ScoreJob(output=output, testset=passages, translation=translation, metric=name, **more))


def _links(path: Path | None) -> list[Links] | None:
    return list(map(parse_links, read_lines(path))) if path else None


class AlignJob(Job):
    """Align a test set's source with its reference, or with a translation."""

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
    own = system.path(plan.layout.alignment, testset=testset.stem)
    shared = plan.path(plan.layout.alignment, system="_reference", testset=testset.stem)
    plan.graph.add(reference := AlignJob(output=shared, testset=testset, corpus=corpus))
    plan.graph.add(reference.model_copy(update={"output": own, "translation": translation, "reference_links": shared}))
    return own, shared


class FetchCometJob(Job):
    """Fetch COMET's model and its encoder's tokenizer, so that scoring needs no network."""

    model: str

    def run(self) -> None:
        from docfuse.metrics.comet import load_comet, use_hub_cache

        with atomic_folder(self.output) as folder:
            use_hub_cache(folder, offline=False)
            load_comet(self.model)
