"""Make the mini self-attention estimate of a TM's internal LM."""

import torch

from docfuse.corpus.documents import load_documents, sample
from docfuse.models.device import choose_device
from docfuse.models.manifest import Training
from docfuse.models.native.folder import load_model, save_model
from docfuse.testsets.passages import load_passages
from docfuse.tuning.mini_attention import train_estimate
from docfuse.workflow.plan.jobs import MiniAttentionJob

_MOST_SENTENCES = 1_000_000  # held in memory


def run(job: MiniAttentionJob) -> None:
    torch.manual_seed(job.seed)
    targets = (segment[-1] for document in load_documents(job.corpus) for segment in document)
    valid = [sentence for passage in load_passages(job.valid) for sentence in passage.reference]
    training = Training(seed=job.seed, label_smoothing=job.label_smoothing, versions={"torch": torch.__version__})
    tm = load_model(job.tm, choose_device())
    model = train_estimate(tm, sample(targets, _MOST_SENTENCES, job.seed), valid, job.fitting, training)
    save_model(job.output, model.manifest, model.vocabulary, model.network.cpu().state_dict())
