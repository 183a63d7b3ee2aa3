"""Draw Figure 1."""

from safetensors.numpy import load_file

from docfuse.corpus.documents import load_documents
from docfuse.search.settings import SCALES_WEIGHTS
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.workflow.plan.jobs import FigureJob


def run(job: FigureJob) -> None:
    from docfuse.reporting.figure import write_figure  # planning must not load pandas or matplotlib

    scales: dict[str, float] = {}
    if job.scales and job.vocabulary and job.text:
        vocabulary, learned = Vocabulary.load(job.vocabulary), load_file(job.scales / SCALES_WEIGHTS)["scales"][0]
        # Leave out subwords that never occur as a target, such as English ones: their scales were not learned.
        targets = (segment[-1] for document in load_documents(job.text) for segment in document)
        seen = sorted({index for target in targets for index in vocabulary.encode(target)})
        scales = {vocabulary.table.pieces[index]: float(learned[index]) for index in seen}
    subject = job.task + (" (synthetic data)" if job.synthetic else "") + (f": {job.missing}" if job.missing else "")
    write_figure(job.output, scales, subject)
