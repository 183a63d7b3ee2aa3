"""Fetch COMET's model and its encoder's tokenizer, so that scoring needs no network."""

from docfuse.files import atomic_folder
from docfuse.metrics.comet import load_comet, use_hub_cache
from docfuse.workflow.plan.jobs import FetchCometJob


def run(job: FetchCometJob) -> None:
    with atomic_folder(job.output) as folder:
        use_hub_cache(folder, offline=False)
        load_comet(job.model)
