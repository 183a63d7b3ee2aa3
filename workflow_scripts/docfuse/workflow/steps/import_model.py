"""Make a model folder from a fairseq checkpoint or a Hugging Face model."""

from pathlib import Path

from docfuse.errors import UserError
from docfuse.methods.base import BACKWARD, TARGET
from docfuse.models.imports import FairseqModel, HuggingFaceModel
from docfuse.models.manifest import Usage
from docfuse.paper.models import LLM, MODELS
from docfuse.workflow.plan import NOT_SUPPLIED, Job, TaskPlan, Unavailable


class ImportJob(Job):
    model: HuggingFaceModel | FairseqModel
    languages: tuple[str, str]
    translates: bool | None = None
    """Whether its place in the experiment needs a translation model or a language model, if that is known."""

    step = "import_model"

    def named_inputs(self) -> list[tuple[Path, tuple[str, ...]]]:
        name = self.model.huggingface if isinstance(self.model, HuggingFaceModel) else None
        return [(Path(name), ("model",))] if name and Path(name).is_dir() else super().named_inputs()

    def run(self) -> None:
        import torch

        from docfuse.models.fairseq.importing import import_fairseq

        if isinstance(self.model, FairseqModel):
            import_fairseq(self.model, self.languages, self.output)
            return
        from docfuse.models.huggingface import hub, model

        name, usage = Path(str(self.model.huggingface)), self.model.model_dump(include=set(Usage.model_fields))
        for side, language in zip(("source_language", "target_language"), self.languages, strict=True):
            usage[side] = usage[side] or language
        opened = model.Pretrained(name, hub.files_of(name), Usage(**usage), torch.device("cpu"))
        if self.translates not in (None, opened.translates):
            kind = "translation" if self.translates else "language"
            raise UserError(f"{name} is not a {kind} model, as its place needs")
        opened.save(self.output, self.languages)


def plan_import(plan: TaskPlan, name: str) -> Path:
    """The folder of one of the task's existing models. A model folder needs no job."""
    if name not in plan.task.models:
        raise Unavailable(NOT_SUPPLIED)  # it may be another task's
    if isinstance(model := plan.task.models[name], Path):
        return model
    if isinstance(model, HuggingFaceModel):
        if model.huggingface is None:
            raise Unavailable(f"no access to {model.label or name}")
        model = model.model_copy(update={"label": None})
    sides = MODELS[name].sides if name in MODELS else TARGET if name == LLM else None
    job = ImportJob(
        output=plan.path(plan.layout.imported, model=name),
        model=model,
        languages=(plan.languages[1], plan.languages[0]) if sides == BACKWARD else plan.languages,
        translates=None if sides is None else len(sides) == 2,
    )
    return plan.graph.add(job)
