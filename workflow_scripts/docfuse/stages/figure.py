"""Draw Figure 1."""

from safetensors.numpy import load_file

from docfuse.experiment.jobs import FigureJob
from docfuse.reporting.figure import write_figure
from docfuse.search.settings import SCALES_WEIGHTS
from docfuse.subwords.vocabulary import Vocabulary


def run(job: FigureJob) -> None:
    scales: dict[str, float] = {}
    if job.scales and job.vocabulary:
        vocabulary = Vocabulary.load(job.vocabulary)
        values = enumerate(load_file(job.scales / SCALES_WEIGHTS)["scales"][0].tolist())
        scales = {vocabulary.table.pieces[i]: value for i, value in values if i not in vocabulary.reserved}
    subject = job.task + (" (synthetic data)" if job.synthetic else "") + (f": {job.missing}" if job.missing else "")
    write_figure(job.output, scales, subject)
