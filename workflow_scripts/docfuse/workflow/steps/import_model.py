"""Make a model folder from a fairseq checkpoint or a Hugging Face model."""

from pathlib import Path

import torch

from docfuse.errors import UserError
from docfuse.models.fairseq.importing import import_fairseq
from docfuse.models.imports import FairseqModel
from docfuse.models.manifest import Usage
from docfuse.workflow.plan.jobs import ImportJob


def run(job: ImportJob) -> None:
    if isinstance(job.model, FairseqModel):
        import_fairseq(job.model, job.languages, job.output)
        return
    from docfuse.models.huggingface import hub, model

    name, usage = Path(str(job.model.huggingface)), job.model.model_dump(include=set(Usage.model_fields))
    for side, language in zip(("source_language", "target_language"), job.languages, strict=True):
        usage[side] = usage[side] or language
    opened = model.Pretrained(name, hub.files_of(name), Usage(**usage), torch.device("cpu"))
    if job.translates not in (None, opened.translates):
        raise UserError(f"{name} is not a {'translation' if job.translates else 'language'} model, as its place needs")
    opened.save(job.output, job.languages)
