"""Score one translation by one metric."""

from collections import Counter
from itertools import accumulate
from pathlib import Path

from docfuse.corpus.lines import read_lines, tidy
from docfuse.corpus.testsets import load_passages
from docfuse.errors import UserError
from docfuse.experiment.jobs import ScoreJob
from docfuse.metrics.base import Segments
from docfuse.metrics.comet import comet, use_hub_cache
from docfuse.metrics.registry import METRICS
from docfuse.metrics.score import Score, documents_of


def run(job: ScoreJob) -> None:
    if job.comet_files:
        use_hub_cache(job.comet_files, offline=True)
    passages = load_passages(job.testset)
    hypothesis = _read_translation(job.translation, [len(passage.source) for passage in passages])
    reference = [sentence for passage in passages for sentence in passage.reference]
    segments = Segments(
        hypothesis,
        [reference],
        source=[sentence for passage in passages for sentence in passage.source],
        flipped=[passage.wrong[0] for passage in passages if passage.wrong] or None,
    )
    measurement = comet(segments, job.comet) if job.comet else METRICS[job.metric].measure(segments)
    Score.of(measurement, documents_of(passages), job.lineage).save(job.output)


def _read_translation(path: Path, lengths: list[int]) -> list[str]:
    """Tidied as the references are. An outside translation may have a blank line after each document."""
    lines = [tidy(line, Counter()) for line in read_lines(path)]
    gaps = {end + number for number, end in enumerate(accumulate(lengths))}
    reached = [lines[gap] for gap in gaps if gap < len(lines)]
    if reached and not any(reached):
        lines = [line for number, line in enumerate(lines) if number not in gaps]
    if len(lines) != sum(lengths):
        raise UserError(f"{path} has {len(lines)} translations for {sum(lengths)} sentences; give one line for each")
    return lines
