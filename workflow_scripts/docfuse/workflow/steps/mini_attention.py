"""Make the mini self-attention estimate of a TM's internal LM."""

from pathlib import Path

from docfuse.corpus.documents import load_documents, sample
from docfuse.models.manifest import Training
from docfuse.paper.models import MODELS
from docfuse.testsets.passages import load_passages
from docfuse.training.recipes import Fitting
from docfuse.workflow.plan import NOT_APPLICABLE, Job, Seeds, TaskPlan, Unavailable
from docfuse.workflow.steps.corpus import plan_corpus
from docfuse.workflow.steps.testset import plan_testset

_MOST_SENTENCES = 1_000_000  # held in memory


class MiniAttentionJob(Job):
    tm: Path
    corpus: Path
    valid: Path
    fitting: Fitting
    label_smoothing: float
    seed: int

    def run(self) -> None:
        import torch

        from docfuse.models.device import choose_device
        from docfuse.models.native.folder import load_model, save_model
        from docfuse.tuning.mini_attention import train_estimate

        torch.manual_seed(self.seed)
        targets = (segment[-1] for document in load_documents(self.corpus) for segment in document)
        valid = [sentence for passage in load_passages(self.valid) for sentence in passage.reference]
        training = Training(seed=self.seed, label_smoothing=self.label_smoothing, versions={"torch": torch.__version__})
        tm = load_model(self.tm, choose_device())
        model = train_estimate(tm, sample(targets, _MOST_SENTENCES, self.seed), valid, self.fitting, training)
        save_model(self.output, model.manifest, model.vocabulary, model.network.cpu().state_dict())


def plan_mini_attention(plan: TaskPlan, name: str, output: Path, seeds: Seeds) -> Path:
    record = MODELS[name]
    if plan.is_from_hugging_face(record.parent):
        raise Unavailable(NOT_APPLICABLE)
    job = MiniAttentionJob(
        output=output,
        tm=plan.model(str(record.parent), seeds),
        corpus=plan_corpus(plan, record.sentences[0]),
        valid=plan_testset(plan, "valid"),
        fitting=plan.config.tuning.mini_self_attention,
        label_smoothing=plan.task.recipes.ilm.label_smoothing,
        seed=seeds[record.role],
    )
    return plan.graph.add(job)
