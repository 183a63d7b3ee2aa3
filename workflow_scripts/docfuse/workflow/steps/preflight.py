"""The target `preflight`: check each environment and GPU, and sum up the checks."""

import platform
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.files import write_json, write_text
from docfuse.workflow.plan import Job

if TYPE_CHECKING:
    from docfuse.workflow.plan.experiment import Plan


class PreflightJob(Job):
    """Sum up the checks, and estimate what the rest of the experiment will take."""

    config: str
    corpora: list[Path]
    testsets: list[Path]
    models: list[Path]
    environments: dict[str, Path]
    gpus: dict[str, Path]
    missing: list[str]

    is_check = True

    def run(self) -> None:
        from docfuse.config.schema import Config
        from docfuse.workflow.overview.preflight import preflight_text
        from docfuse.workflow.plan.experiment import Plan

        text = preflight_text(self, Plan(Config.model_validate_json(self.config)))
        write_text(self.output, text)
        print(text)


def plan_checks(plan: "Plan", needed: Sequence[Job]) -> dict[str, list[Path]]:
    """The files of the targets `fetch` and `preflight`, from the jobs that the tables need."""

    def outputs(*steps: str) -> list[Path]:
        return sorted(job.output for job in needed if job.step in steps)

    def check(pattern: str, environment: str, gpu: bool) -> Path:
        return plan.graph.add(CheckJob(output=Path(pattern.format(environment=environment)), gpu=gpu))

    config = plan.config
    with_torch = ["fairseq", "decode", *(["comet"] if outputs("fetch_comet") else [])]
    aligner = ["align"] if outputs("align") else []
    environments = {name: check(plan.layout.environment, name, gpu=False) for name in ["text", *with_torch, *aligner]}
    used = {entry for name in config.tasks for entry in config.task_settings[name].data_entries()}
    preflight = PreflightJob(
        output=Path(plan.layout.preflight),
        config=config.model_dump_json(exclude={"storage"}),
        corpora=outputs("corpus"),
        testsets=[path for path in outputs("testset", "ablation") if not path.stem.endswith("+whole")],
        models=outputs("fetch_comet", "import_model"),
        environments=environments,
        gpus={name: check(plan.layout.gpu, name, gpu=True) for name in with_torch},
        missing=sorted(name for name in used if not (config.data[name].url or config.data[name].path)),
    )
    fetched = [*outputs("download", "fetch_comet", "import_model"), *environments.values()]
    return {"fetch": fetched, "preflight": [plan.graph.add(preflight)]}


class CheckJob(Job):
    """Note an environment's packages, and on a compute node whether its torch can use a GPU."""

    gpu: bool

    is_check = True

    def run(self) -> None:
        packages = sorted((str(found.metadata["Name"]), found.version) for found in distributions())
        write_json(self.output, _devices() if self.gpu else {"python": platform.python_version(), **dict(packages)})


def _devices() -> dict[str, object]:
    import torch

    from docfuse.models.device import choose_device

    device = choose_device()
    # A build without kernels for this GPU still lists it, so something must be computed.
    ones = torch.ones(8, 8, device=device, dtype=torch.half if device.type == "cuda" else torch.float)
    (ones @ ones).sum().item()
    names = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    return {"torch": torch.__version__, "cuda": torch.version.cuda, "gpus": names}
