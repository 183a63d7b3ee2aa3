"""The workflow's steps. A step's job record, how it is planned and how it runs lie together in one module.

Planning imports every step, and each conda environment holds only what its own steps need. So a step imports torch,
fairseq and other heavy libraries only inside `run`.
"""

import json
import time
from importlib import import_module
from pathlib import Path

from docfuse.errors import UserError
from docfuse.files import exclusive, remove_drafts
from docfuse.workflow.plan.job import Job
from docfuse.workflow.plan.stamps import origins_of, write_stamp


def job_text(job: Job) -> str:
    """The job as a rule hands it to `docfuse step`: its module, its class and its fields, in JSON."""
    return f'["{type(job).__module__.rpartition(".")[2]}", "{type(job).__name__}", {job.model_dump_json()}]'


def run_job(text: str) -> None:
    module, kind, fields = json.loads(text)
    job: Job = getattr(import_module(f"{__name__}.{module}"), kind).model_validate(fields)
    if gone := [path for path in job.inputs() if not path.exists()]:
        raise UserError(f"{gone[0]} is gone, perhaps purged from scratch; run the workflow again to rebuild it")
    # A job may outlive the Snakemake that started it, and the next Snakemake must not run beside it.
    with exclusive(Path(job.stamp or job.output)):
        remove_drafts(job.output)
        if job.stamp:
            Path(job.stamp).unlink(missing_ok=True)
        origins, start = origins_of(job), time.perf_counter()
        job.run()
        write_stamp(job, time.perf_counter() - start, origins)
