"""Score one translation by one metric."""

from pathlib import Path

from docfuse.formats.plumbing.text import read_lines
from docfuse.metrics.alignment import parse_links
from docfuse.metrics.base import Links, Segments
from docfuse.metrics.comet import comet, use_hub_cache
from docfuse.metrics.registry import METRICS
from docfuse.metrics.score import Score, documents_of
from docfuse.testsets.passages import load_passages, read_translation
from docfuse.testsets.word_lists import load_word_lists
from docfuse.workflow.plan.jobs import ScoreJob


def run(job: ScoreJob) -> None:
    if job.comet_files:
        use_hub_cache(job.comet_files, offline=True)
    passages = load_passages(job.testset)
    segments = Segments(
        read_translation(job.translation, passages),
        [[sentence for passage in passages for sentence in passage.reference]],
        source=[sentence for passage in passages for sentence in passage.source],
        flipped=[passage.wrong[0] for passage in passages] if job.metric == "gender_acc" else None,
        documents=[number for number, passage in enumerate(passages) for _ in passage.source],
        items=[passage for passage in passages for _ in passage.source],
        hypothesis_links=_links(job.hypothesis_links),
        reference_links=_links(job.reference_links),
        languages=job.languages,
        words=load_word_lists(job.languages, job.word_lists),
    )
    if job.comet:
        measurement = comet(segments, job.comet, context=job.metric == "comet_context")
    else:
        measurement = METRICS[job.metric].measure(segments)
    Score.of(measurement, documents_of(passages), job.lineage).save(job.output)


def _links(path: Path | None) -> list[Links] | None:
    return list(map(parse_links, read_lines(path))) if path else None
