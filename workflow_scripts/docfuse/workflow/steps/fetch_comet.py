"""Fetch COMET's model and its encoder's tokenizer, so that scoring needs no network."""

from pathlib import Path

from docfuse.files import atomic_folder, fingerprint
from docfuse.workflow.plan import Job, TaskPlan


class FetchCometJob(Job):
    model: str

    def run(self) -> None:
        from docfuse.metrics.comet import load_comet, use_hub_cache

        with atomic_folder(self.output) as folder:
            use_hub_cache(folder, offline=False)
            load_comet(self.model)


def plan_comet_download(plan: TaskPlan, model: str) -> Path:
    return plan.graph.add(FetchCometJob(output=plan.path(plan.layout.comet_model, key=fingerprint(model)), model=model))
