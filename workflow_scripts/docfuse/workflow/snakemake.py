"""Connects the plan to Snakemake: validates the config, takes the lock and supplies each rule's inputs.

Only this module and `supervisor` touch Snakemake's objects. Where one is not public, a comment says why, and
`tests/workflow/test_snakemake.py` fails if a new Snakemake moves it.
"""

import gc
import inspect
import logging
import math
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from snakemake.cli import parse_config
from snakemake.common.configfile import load_configfile
from snakemake.deployment.conda import Conda
from snakemake.exceptions import WorkflowError
from snakemake.io import ancient
from snakemake.utils import update_config

from docfuse import SNAKEFILE
from docfuse.config.validation import load_config
from docfuse.errors import UserError
from docfuse.files import fingerprint, write_text
from docfuse.workflow.conda import activation, expose_conda
from docfuse.workflow.launch import PACKAGE
from docfuse.workflow.layout import STATE
from docfuse.workflow.plan.environments import notice_of_edits
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.plan.job import Job
from docfuse.workflow.resources import Requests
from docfuse.workflow.site import check_keys_are_unique, place, with_site
from docfuse.workflow.slurm import forget_allocation, restore_site_for_srun
from docfuse.workflow.steps import job_text
from docfuse.workflow.supervisor import Supervisor
from docfuse.workflow.takeover import await_earlier_jobs, claim

# This file is newer than any result, so Snakemake reruns a job that has it as an input.
OUTDATED = STATE / "settings-changed"


def refuse(message: str) -> NoReturn:
    """End Snakemake while it reads the workflow. It would wrap any exception, SystemExit too, in a traceback."""
    print(f"docfuse: error: {message}", file=sys.stderr, flush=True)
    os._exit(1)


def has_own_config(workflow: Any) -> bool:
    """True if the command line names a config. `configfile:` would always merge the paper's into it."""
    return bool(workflow.overwrite_configfiles)


def merged_settings(files: Sequence[Path], overrides: Sequence[str]) -> dict[str, Any]:
    """What Snakemake makes of `--configfile` and `--config`. Its own parsers do it, so that `docfuse plan` agrees."""
    settings: dict[str, Any] = {}
    for path in files:
        try:
            update_config(settings, load_configfile(path))
        except WorkflowError as error:
            raise UserError(f"{path}: {' '.join(str(error.__context__ or error).split())}") from None
    try:
        update_config(settings, parse_config(overrides))
    except ValueError:
        raise UserError("--config takes KEY=VALUE, as in 'tasks=[news]'; name any target before it") from None
    return settings


def _mark_warnings() -> None:
    """Begin docfuse's warnings as its command does, so that they stand out and a calm run shows them."""
    if not (logger := logging.getLogger("docfuse")).handlers:
        logger.addHandler(handler := logging.StreamHandler())
        handler.setFormatter(logging.Formatter("docfuse: warning: %(message)s"))


def _activate_once() -> None:
    """Snakemake starts conda for every job, only to learn what to export. That would double a short job's time."""
    usual = Conda.shellcmd

    def shellcmd(conda: Any, environment: str, command: str) -> str:
        if conda.container_img or " python -m docfuse " not in command:  # a rule of a workflow that includes ours
            return usual(conda, environment, command)
        return f"{activation(conda.bin_path(), environment)}\n{command}"

    Conda.shellcmd = shellcmd


class Session:
    """One run of Snakemake on one config."""

    def __init__(self, workflow: Any, settings: Mapping[str, Any]) -> None:
        """Check the config and plan its jobs. A mistake ends Snakemake with one message."""
        self._workflow, self._started, self._deletes = workflow, math.inf, False
        self._freshness: Freshness | None = None
        _mark_warnings()
        try:
            for path in workflow.configfiles:  # `config` has lost any duplicate keys
                check_keys_are_unique(Path(path))
            config = load_config(with_site(settings))
            self.plan = Plan(config)
            gc.freeze()  # the plan and the modules live to the end, so the collector can skip them
            # Snakemake starts itself again inside each cluster job. That copy must not lock, place or retry anything.
            self.is_main = workflow.is_main_process
            self.requests = Requests(config.resources, config.cluster, SNAKEFILE.with_name("envs"), self.is_main)
            self._prepare()
        except UserError as error:
            refuse(str(error))

    def _prepare(self) -> None:
        config = self.plan.config
        expose_conda()
        if not self.is_main:
            for name in config.login_variables():  # only downloads need them, and --verbose logs a job's environment
                os.environ.pop(name, None)
            restore_site_for_srun(STATE)
            return
        if self.requests.on_slurm:
            forget_allocation()
        # The folder of the environments comes from the config, but Snakemake takes it only as a flag.
        deployment = self._workflow.deployment_settings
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
        _activate_once()
        # Deleting outputs must not happen beside a run either, and Snakemake has no handler for it.
        delete = self._workflow.delete_output

        def delete_under_lock(only_temp: bool, dryrun: bool) -> None:
            self._deletes = not dryrun
            delete(only_temp=only_temp, dryrun=dryrun)

        self._workflow.delete_output = delete_under_lock

    def begin(self) -> Freshness:
        """Take the lock if this Snakemake will change results, make the storage links, and look at what is finished.

        That must come before planning, and `onstart` comes after it. Snakemake has `execution_settings` only if it was
        asked to run jobs, and only once it has read the Snakefile. So the first rule that asks for inputs calls this.
        """
        if self._freshness is not None:
            return self._freshness
        self._freshness = Freshness(self.plan.graph)
        if self.is_main:
            workflow, config = self._workflow, self.plan.config
            runs_jobs = workflow.execution_settings is not None and not workflow.dryrun
            try:
                if self._deletes or runs_jobs:
                    self._lock = claim(STATE, config.experiment)
                    if self.requests.on_slurm:
                        await_earlier_jobs(config.all_tasks)
                place(config.storage, self.plan.layout)
            except UserError as error:
                refuse(str(error))
            workflow.iocache.clear()  # it may have listed the results before they were linked or finished
            write_text(OUTDATED, f"{time.time()}\n")  # Snakemake overlooks a newer file with the same content
            self._started = OUTDATED.stat().st_mtime
            self._freshness.survey()  # older results must be adopted before a job replaces the stamps that they rest on
            if notice := notice_of_edits(self._freshness, self.requests.environments, runs_jobs):
                print(f"docfuse: note: {notice}", file=sys.stderr, flush=True)
        return self._freshness

    def jobs(self, pattern: str, step: str | None = None) -> "RuleJobs":
        return RuleJobs(self, pattern, step)

    def target_names(self) -> Iterator[str]:
        """The tables, figures and checks that can be asked for by name."""
        for name in self.plan.targets:
            if name in self.plan.config.own_tables and self._workflow.is_rule(name):  # Snakemake's own error is obscure
                refuse(f"config: own_tables: '{name}' is the name of a rule; choose another")
            yield name

    def stop_polling(self) -> None:
        """Turn off Snakemake's default limit of 100 jobs a second, which is never reached and has no "off" value.

        For its sake every finished job starts a timer that looks at all waiting jobs' inputs once a second, for ever.
        After a few hundred jobs that fills a core of the login node, and floods the shared file system.
        """
        scheduler = self._workflow.scheduler
        if (limiter := scheduler.job_rate_limiter) and (limiter.max_jobs, limiter.timespan) == (100, 1):
            scheduler.job_rate_limiter = None

    def supervise(self) -> None:
        """Take over the watching of cluster jobs, and the choice of which failed jobs to retry."""
        Supervisor(self._workflow, self.plan, self.requests, self._started).take_over()

    def python(self) -> str:
        """A command that runs this very package in any environment.

        The package is linked from a folder of its own, because its real folder may hold another Python's packages.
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
        """Repeat each failed job's message, which is otherwise only in its log or has long scrolled away."""
        for log in sorted(Path(self.plan.layout.logs).rglob("*.log")):
            if log.stat().st_mtime >= self._started:
                last = log.read_text(errors="replace").rstrip().rpartition("\n")[2]
                if last.startswith("docfuse: error:"):
                    print(f"{last} (from {log})", file=sys.stderr)


class RuleJobs:
    """The planned jobs of one rule. Its members are functions of the rule's wildcards, for `input:` and `params:`."""

    def __init__(self, session: Session, pattern: str, step: str | None) -> None:
        """`pattern` is the rule's output. Where two rules share a pattern, each names the `step` that it runs."""
        self._session, self._pattern, self._step = session, pattern, step
        self._names: set[str] = set()
        self._files: dict[tuple[str, ...], dict[str, list[Any]]] = {}

    def input(self, name: str) -> Callable[[Any], list[Any]]:
        """The files in the job's field of that name, however deep in its record the field lies."""
        self._names.add(name)
        return self._files_named(name)

    @property
    def outdated(self) -> Callable[[Any], list[Any]]:
        """A file that is newer than the job's output if that was made with other settings or data, and else nothing."""
        return self._files_named("outdated")

    def job(self, wildcards: Any) -> str:
        return job_text(self._find(wildcards))

    def _find(self, wildcards: Any) -> Job:
        path = Path(self._pattern.format(**dict(wildcards.items())))
        if (job := self._session.plan.job_for(path)) is None:
            raise LookupError(f"this config has no way to make {path}")
        return job

    def _files_named(self, name: str) -> Callable[[Any], list[Any]]:
        def files(wildcards: Any) -> list[Any]:
            if (key := tuple(wildcards)) not in self._files:
                self._files[key] = self._inputs(self._find(wildcards))
            return self._files[key].get(name, [])

        # Snakemake reads the signature twice for each call, which would take a tenth of the planning time.
        files.__signature__ = inspect.signature(files)  # type: ignore[attr-defined]
        return files

    def _inputs(self, job: Job) -> dict[str, list[Any]]:
        if self._step not in (None, job.step):
            # A missing input turns Snakemake to the other rule. An exception would too, but with a traceback.
            return {"outdated": [str(STATE / "made-by-another-rule")]}
        is_outdated = self._session.is_main and self._session.begin().is_outdated(job)
        found: dict[str, list[Any]] = {"outdated": [str(OUTDATED)] if is_outdated else []}
        for path, fields in dict(job.named_inputs()).items():
            if not (names := self._names.intersection(fields)):
                raise LookupError(f"the rule for {job.output} does not name its input {'.'.join(fields)}")
            found.setdefault(max(names, key=fields.index), []).extend(self._as_input(job, path))
        return found

    def _as_input(self, job: Job, path: Path) -> list[Any]:
        """A finished job does not need an input that has been purged, and ignores the time of a rebuilt one.

        The time of a user's file never counts. Nor does any inside a cluster job, which only runs what it was sent for.
        """
        plan, freshness = self._session.plan, self._session.begin()
        if (maker := plan.graph.jobs.get(path)) is None or not self._session.is_main:
            # Snakemake fails a job whose input is dated in the future, even an ancient one, so it is not told of that.
            return [] if not maker and path.exists() and path.lstat().st_mtime > time.time() else [ancient(str(path))]
        if not (plan.layout.is_replaceable(path) and freshness.is_settled(job)):
            return [str(path)]
        return [ancient(str(path))] if freshness.is_settled(maker) else []
