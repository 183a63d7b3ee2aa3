"""Score one translation by one metric."""

from docfuse.corpus.lines import read_lines
from docfuse.corpus.testsets import load_passages
from docfuse.errors import UserError
from docfuse.experiment.jobs import ScoreJob
from docfuse.metrics.base import Segments
from docfuse.metrics.comet import comet
from docfuse.metrics.registry import METRICS
from docfuse.metrics.score import Score, documents_of


def run(job: ScoreJob) -> None:
    passages, hypothesis = load_passages(job.testset), list(read_lines(job.translation))
    reference = [sentence for passage in passages for sentence in passage.reference]
    if len(hypothesis) != len(reference):  # an outside translation may have a blank line after each document
        hypothesis = [line for line in hypothesis if line.strip()]
    if len(hypothesis) != len(reference):
        raise UserError(
            f"{job.translation} has {len(hypothesis)} lines of text, but {job.testset} has {len(reference)} "
            "sentences; give one line for each"
        )
    segments = Segments(
        hypothesis,
        [reference],
        source=[sentence for passage in passages for sentence in passage.source],
        flipped=[passage.wrong[0] for passage in passages if passage.wrong] or None,
    )
    measurement = comet(segments, job.comet) if job.comet else METRICS[job.metric].measure(segments)
    Score.of(measurement, documents_of(passages), job.lineage).save(job.output)
