"""Sum up the checks, and estimate what the rest of the experiment will take."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.config.schema import Config
from docfuse.files import write_text
from docfuse.workflow.plan import Job
from docfuse.workflow.steps.ablation import AblationJob
from docfuse.workflow.steps.align import AlignJob
from docfuse.workflow.steps.check import plan_check
from docfuse.workflow.steps.corpus import CorpusJob
from docfuse.workflow.steps.download import DownloadJob
from docfuse.workflow.steps.fetch_comet import FetchCometJob
from docfuse.workflow.steps.import_model import ImportJob
from docfuse.workflow.steps.testset import TestsetJob

if TYPE_CHECKING:
    from docfuse.workflow.plan.experiment import Plan


class PreflightJob(Job):
    config: str
    corpora: list[Path]
    testsets: list[Path]
    models: list[Path]
    environments: dict[str, Path]
    gpus: dict[str, Path]
    missing: list[str]

    is_check = True

    def run(self) -> None:
        from docfuse.workflow.overview.preflight import preflight_text
        from docfuse.workflow.plan.experiment import Plan

        text = preflight_text(self, Plan(Config.model_validate_json(self.config)))
        write_text(self.output, text)
        print(text)


def plan_checks(plan: Plan, needed: Sequence[Job]) -> dict[str, list[Path]]:
    """The files of the targets `fetch` and `preflight`, from the jobs that the tables need."""

    def outputs(*kinds: type[Job]) -> list[Path]:
        return sorted(job.output for job in needed if isinstance(job, kinds))

    config = plan.config
    with_torch = ["fairseq", "decode", *(["comet"] if outputs(FetchCometJob) else [])]
    aligner = ["align"] if outputs(AlignJob) else []
    environments = {name: plan_check(plan, name, gpu=False) for name in ["text", *with_torch, *aligner]}
    used = {entry for name in config.tasks for entry in config.task_settings[name].data_entries()}
    preflight = PreflightJob(
        output=Path(plan.layout.preflight),
        config=config.model_dump_json(exclude={"storage"}),
        corpora=outputs(CorpusJob),
        testsets=[path for path in outputs(TestsetJob, AblationJob) if not path.stem.endswith("+whole")],
        models=outputs(FetchCometJob, ImportJob),
        environments=environments,
        gpus={name: plan_check(plan, name, gpu=True) for name in with_torch},
        missing=sorted(name for name in used if not (config.data[name].url or config.data[name].path)),
    )
    fetched = [*outputs(DownloadJob, FetchCometJob, ImportJob), *environments.values()]
    return {"fetch": fetched, "preflight": [plan.graph.add(preflight)]}
