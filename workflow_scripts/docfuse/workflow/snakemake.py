"""Everything that the Snakefile sets up, and what its rules ask of the plan."""

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from snakemake.io import ancient

from docfuse import SNAKEFILE
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.files import fingerprint, write_text
from docfuse.workflow.conda import expose_conda
from docfuse.workflow.launch import PACKAGE
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness, files_of
from docfuse.workflow.plan.jobs import Job
from docfuse.workflow.resources import Requests
from docfuse.workflow.site import check_keys_are_unique, place, with_site
from docfuse.workflow.takeover import await_earlier_jobs, claim

STATE = Path(".snakemake", "docfuse")
# Always newer than any result, so Snakemake reruns a job that has it as an input.
OUTDATED = STATE / "settings-changed"
_INSPECTING = (
    *("--dag", "--rulegraph", "--filegraph", "--d3dag", "--summary", "--detailed-summary", "-S", "-D", "--lint"),
    *("--list", "-l", "--report", "--unlock", "--print-compilation", "--conda-create-envs-only"),
)


def refuse(message: str) -> NoReturn:
    """End Snakemake while it reads the workflow. It would wrap any exception, SystemExit too, in a traceback."""
    print(f"docfuse: error: {message}", file=sys.stderr, flush=True)
    os._exit(1)


def stop_polling(workflow: Any) -> None:
    """Turn off Snakemake's default limit of 100 jobs a second, which is never reached.

    For its sake every finished job starts a timer that looks at all waiting jobs' inputs once a second, for ever.
    After a few hundred jobs that fills a core of the login node, and floods the shared file system.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


class Session:
    def __init__(self, workflow: Any, settings: Mapping[str, Any]) -> None:
        """Check the config and plan its jobs. A mistake ends Snakemake with one message."""
        try:
            for path in workflow.configfiles:
                check_keys_are_unique(Path(path))
            config = load_config(with_site(settings))
            self.plan = Plan(config)
            self.requests = Requests(config.resources, config.cluster, SNAKEFILE.with_name("envs"))
            self._prepare(workflow)
        except UserError as error:
            refuse(str(error))
        self.freshness = Freshness(self.plan.graph)

    def _prepare(self, workflow: Any) -> None:
        config = self.plan.config
        expose_conda()
        if not workflow.is_main_process:  # the Snakemake inside a job inherits the rest
            for name in config.login_variables():  # only downloads need them, and --verbose logs a job's environment
                os.environ.pop(name, None)
            return
        deployment = workflow.deployment_settings
        deployment.conda_prefix = deployment.conda_prefix or config.storage.environments
        if self.requests.uses_cuda:
            # conda would choose torch's build by the login node, which has no GPU. Snakemake does not know that
            # this changes an environment, so each version gets a folder.
            os.environ["CONDA_OVERRIDE_CUDA"] = version = str(config.cluster.cuda)
            deployment.conda_prefix = Path(deployment.conda_prefix or ".snakemake/conda", f"cuda-{version}").absolute()
        if mirror := config.mirror or os.environ.get("DOCFUSE_MIRROR"):
            if not Path(mirror).is_dir():
                raise UserError(f"the mirror {mirror} is no folder; correct DOCFUSE_MIRROR or `mirror`")
            os.environ["DOCFUSE_MIRROR"] = str(mirror)
        if not workflow.output_settings.dryrun and not any(word.startswith(_INSPECTING) for word in sys.argv[1:]):
            self._lock = claim(STATE, config.experiment)
            if self.requests.on_slurm:
                await_earlier_jobs(config.tasks)
        place(config.storage, self.plan.layout)
        write_text(OUTDATED, f"{time.time()}\n")  # Snakemake overlooks a newer file with the same content
        self._started = OUTDATED.stat().st_mtime

    def python(self) -> str:
        """A command that runs this very package in any environment.

        It is linked from a folder of its own, because its real folder may hold another Python's packages.
        """
        folder = (STATE / fingerprint(str(PACKAGE))).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "docfuse").is_symlink():
            (folder / "docfuse").symlink_to(PACKAGE)
        variables = {
            "PYTHONPATH": str(folder),
            "PYTHONNOUSERSITE": "1",
            "DOCFUSE_GPUS": str(self.plan.config.resources.gpus),
            "DOCFUSE_NEEDS_GPU": "1" if self.requests.uses_cuda else "",
            # By default glibc returns each large tensor's pages to the kernel, and faults them in again a step later.
            "MALLOC_TOP_PAD_": "268435456",
            "MALLOC_MMAP_THRESHOLD_": "33554432",
        }
        exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
        return f"{exports} python -m docfuse".replace("{", "{{").replace("}", "}}")

    def show_failures(self) -> None:
        """A cluster job's message is only in its log, and any other has long scrolled away."""
        for log in sorted(Path(self.plan.layout.logs).rglob("*.log")):
            if log.stat().st_mtime >= self._started:
                last = log.read_text(errors="replace").rstrip().rpartition("\n")[2]
                if last.startswith("docfuse: error:"):
                    print(f"{last} (from {log})", file=sys.stderr)

    # For rules: each takes the pattern of a rule's output, and gives a function of its wildcards.

    def job(self, pattern: str) -> Callable[[Any], str]:
        return lambda wildcards: self._job(pattern, wildcards).model_dump_json()

    def inputs(self, pattern: str, stage: str | None = None) -> Callable[[Any], list[Any]]:
        """Where two rules share a pattern, each names its `stage`, and the wrong one gets an input that is missing.

        An exception would also turn Snakemake to the other rule, but with a traceback for each file.
        """

        def files(wildcards: Any) -> list[Any]:
            job = self._job(pattern, wildcards)
            return list(self._inputs(job)) if stage in (None, job.stage) else [str(STATE / "made-by-another-rule")]

        return files

    def _job(self, pattern: str, wildcards: Mapping[str, str]) -> Job:
        path = Path(pattern.format(**dict(wildcards.items())))
        job = self.plan.job_for(path)
        if job is None:
            raise LookupError(f"this config has no way to make {path}")
        return job

    def _inputs(self, job: Job) -> Iterator[Any]:
        if self.freshness.is_outdated(job):
            yield str(OUTDATED)
        for path in job.inputs():
            if (maker := self.plan.graph.jobs.get(path)) is None:
                yield from map(str, files_of(path))
            elif not (self.plan.layout.is_replaceable(path) and self.freshness.is_settled(job)):
                yield str(path)
            elif self.freshness.is_settled(maker):  # else it was purged, and a settled job has no need of it
                yield ancient(str(path))
