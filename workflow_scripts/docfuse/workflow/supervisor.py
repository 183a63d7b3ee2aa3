"""Watches the running jobs in place of Snakemake's SLURM plug-in, and decides which failed jobs are tried again.

The plug-in waits for ever for a job that leaves the queue between two polls, for one that is preempted or loses its
node without being requeued, and for all jobs once `squeue` has failed to answer. Snakemake retries every failure alike.
Neither has a setting for this, so three of their functions are replaced. `tests/workflow/test_supervisor.py` fails if a
new version moves one.
"""

import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from docfuse.workflow.failures import Cause, Failures, cause_of, last_saved, tail_of
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.resources import Requests
from docfuse.workflow.slurm import COMPLETED, VANISHED, Queue, gpu_flags

_PLUG_IN = "snakemake_executor_plugin_slurm"
_RESOURCES = {Cause.TIME: "runtime", Cause.MEMORY: "mem_mb"}


class Supervisor:
    """Here a `job` is Snakemake's, and a `submission` is the plug-in's record of a job in SLURM's queue."""

    def __init__(self, workflow: Any, plan: Plan, requests: Requests, started: float) -> None:
        """`started` is the file system's time at the start of this run. Older logs and stamps are another run's."""
        self._plan, self._requests, self._started = plan, requests, started
        self._scheduler, self._patience = workflow.scheduler, workflow.execution_settings.latency_wait
        self._executor, self._report_error = self._scheduler._executor, self._scheduler.error_callback
        self._queues: dict[str | None, Queue] = {}
        self._endings: dict[Any, tuple[str, str]] = {}  # a failed cluster job's state, and the end of SLURM's log

    def take_over(self) -> None:
        self._scheduler.error_callback = self._failed
        if type(self._executor).__module__ == _PLUG_IN:
            self._executor.check_active_jobs = self._still_active
            self._executor.next_seconds_between_status_checks = self._settings.init_seconds_before_status_checks
            # The plug-in's own function refuses a GPU model with a hyphen.
            vars(sys.modules[_PLUG_IN])["set_gres_string"] = lambda job: gpu_flags(job.resources)

    @property
    def _settings(self) -> Any:
        return self._executor.executor_settings

    async def _still_active(self, submissions: list[Any]) -> AsyncIterator[Any]:
        """Report the submissions that have ended, and yield the others."""
        for cluster in set(map(_cluster_of, submissions)):
            own = {each.external_jobid: each for each in submissions if _cluster_of(each) == cluster}
            ended = self._queues.setdefault(cluster, Queue(self._patience, cluster)).ended(list(own))
            for number, submission in own.items():
                if number in ended:
                    self._report(submission, ended[number])
                else:
                    yield submission

    def _report(self, submission: Any, state: str) -> None:
        log = submission.aux["slurm_logfile"]
        if state == COMPLETED or (state == VANISHED and self._has_finished(submission.job)):
            if not self._settings.keep_successful_logs:
                log.unlink(missing_ok=True)
            self._executor.report_job_success(submission)
        else:
            self._endings[submission.job] = state, tail_of(log)
            message = f"SLURM job {submission.external_jobid} ended as {state}. "
            self._executor.report_job_error(submission, msg=message, aux_logs=[str(log)])

    def _has_finished(self, job: Any) -> bool:
        stamps = [Path(self._plan.layout.stamp(Path(output))) for output in job.output]
        return any(stamp.is_file() and stamp.stat().st_mtime >= self._started for stamp in stamps)

    def _failed(self, job: Any) -> None:
        """Note why a job has failed, and use up its attempts if no retry can help."""
        state, slurm_log = self._endings.pop(job, ("FAILED", ""))
        if not job.is_group() and job.output and job.attempt <= job.restart_times:
            cause = cause_of(state, slurm_log, "".join(tail_of(Path(log), self._started) for log in job.log))
            can_have_more = cause in _RESOURCES and job.resources.get(_RESOURCES[cause], 0) < self._requests.most(cause)
            failures = self._requests.failures.setdefault((job.name, *job.wildcards), Failures(saved=self._started))
            if reason := failures.add(cause, can_have_more, last_saved(self._plan.job_for(Path(job.output[0])))):
                print(f"docfuse: {job.output[0]} {cause.value}, and is not retried: {reason}", file=sys.stderr)
                job.attempt = job.restart_times + 1
        self._report_error(job)


def _cluster_of(submission: Any) -> str | None:
    """The cluster that a job was sent to, if its resources name one."""
    return next(filter(None, map(submission.job.resources.get, ("cluster", "clusters", "slurm_cluster"))), None)
