"""One module for each step of the workflow. Its `run` takes that step's job (see `experiment.jobs`)."""

import json
import time
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

from docfuse.errors import UserError
from docfuse.files import exclusive, remove_drafts
from docfuse.workflow.plan.stamps import remove_stamp, write_stamp


def run_job(text: str) -> None:
    """Run a job given as JSON. Only its own stage is imported, since each environment holds only its needs."""
    run = import_module(f"{__name__}.{json.loads(text)['stage']}").run
    job = get_type_hints(run)["job"].model_validate_json(text)
    if gone := [path for path in job.inputs() if not path.exists()]:
        raise UserError(f"{gone[0]} is gone, perhaps purged from scratch; run the workflow again to rebuild it")
    # A job may outlive the Snakemake that started it, and the next Snakemake must not run beside it.
    with exclusive(Path(job.stamp or job.output)):
        remove_drafts(job.output)
        remove_stamp(job)
        start = time.perf_counter()
        run(job)
        write_stamp(job, time.perf_counter() - start)
