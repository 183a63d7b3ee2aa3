"""Draw Figure 1."""

from safetensors.numpy import load_file

from docfuse.corpus.documents import load_documents
from docfuse.reporting.figure import write_figure
from docfuse.search.settings import SCALES_WEIGHTS
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.workflow.plan.jobs import FigureJob


def run(job: FigureJob) -> None:
    scales: dict[str, float] = {}
    if job.scales and job.vocabulary and job.text:
        vocabulary, learned = Vocabulary.load(job.vocabulary), load_file(job.scales / SCALES_WEIGHTS)["scales"][0]
        # The scale of a subword that is never a target, such as an English one, has only drifted.
        targets = (segment[-1] for document in load_documents(job.text) for segment in document)
        seen = sorted({index for target in targets for index in vocabulary.encode(target)})
        scales = {vocabulary.table.pieces[index]: float(learned[index]) for index in seen}
    subject = job.task + (" (synthetic data)" if job.synthetic else "") + (f": {job.missing}" if job.missing else "")
    write_figure(job.output, scales, subject)
