"""Mix authentic and synthetic data, as documents, pseudo-documents or sentences (section 5)."""

from pathlib import Path

from docfuse.corpus.documents import write_documents
from docfuse.corpus.mixing import Shape, mix
from docfuse.files import workspace
from docfuse.paper.models import MIXES
from docfuse.workflow.plan import Job, Seeds, TaskPlan
from docfuse.workflow.steps.back_translate import plan_back_translation
from docfuse.workflow.steps.corpus import plan_corpus, plan_parallel_documents


class MixJob(Job):
    authentic: Path
    authentic_as: Shape
    synthetic: Path
    synthetic_as: Shape
    seed: int = 1

    def run(self) -> None:
        with workspace(self.output) as folder:
            parts = (self.authentic, self.authentic_as, self.synthetic, self.synthetic_as)
            write_documents(self.output, mix(*parts, self.seed, folder))


def plan_mix(plan: TaskPlan, name: str, seeds: Seeds) -> Path:
    authentic_as, synthetic_as = MIXES[name]
    job = MixJob(
        output=plan.path(plan.layout.mix, mix=plan.seeded(name, plan.roles("backward"), seeds)),
        authentic=plan_parallel_documents(plan) if authentic_as == "documents" else plan_corpus(plan, "parallel"),
        authentic_as=authentic_as,
        synthetic=plan_back_translation(plan, "mono", seeds),
        synthetic_as=synthetic_as,
    )
    return plan.graph.add(job)
