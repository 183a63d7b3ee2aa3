"""Draw Figure 1: the learned scale of each subword."""

from pathlib import Path

from docfuse.corpus.documents import load_documents
from docfuse.search.settings import SCALES_WEIGHTS
from docfuse.subwords.vocabulary import Vocabulary
from docfuse.workflow.layout import FIGURE_FORMATS
from docfuse.workflow.plan import Job, SystemPlan, Unavailable
from docfuse.workflow.steps.corpus import plan_corpus
from docfuse.workflow.steps.tune import plan_scales
from docfuse.workflow.steps.vocabulary import plan_vocabulary


class FigureJob(Job):
    task: str
    synthetic: bool
    scales: Path | None = None
    vocabulary: Path | None = None
    text: Path | None = None
    """The text that the scales were learned on."""
    missing: str = ""
    """Why there is nothing to draw."""

    def run(self) -> None:
        from safetensors.numpy import load_file

        from docfuse.reporting.figure import write_figure

        scales: dict[str, float] = {}
        if self.scales and self.vocabulary and self.text:
            vocabulary, learned = Vocabulary.load(self.vocabulary), load_file(self.scales / SCALES_WEIGHTS)["scales"][0]
            # Leave out subwords that never occur as a target, such as English ones: their scales were not learned.
            targets = (segment[-1] for document in load_documents(self.text) for segment in document)
            seen = sorted({index for target in targets for index in vocabulary.encode(target)})
            scales = {vocabulary.table.pieces[index]: float(learned[index]) for index in seen}
        subject = f"{self.task} (synthetic data)" if self.synthetic else self.task
        write_figure(self.output, scales, f"{subject}: {self.missing}" if self.missing else subject)


def plan_figure(system: SystemPlan) -> list[Path]:
    plan = system.plan
    job = FigureJob(output=Path(plan.layout.figure), task=plan.name, synthetic=plan.task.planted is not None)
    try:
        scales, vocabulary, text = plan_scales(system), plan_vocabulary(plan), plan_corpus(plan, "held_out")
        job = job.model_copy(update={"scales": scales, "vocabulary": vocabulary, "text": text})
    except Unavailable as reason:
        job = job.model_copy(update={"missing": str(reason)})
    files = [Path(f"{plan.layout.figure}.{suffix}") for suffix in FIGURE_FORMATS]
    plan.graph.add(job, files)
    return files
