"""Sum up the checks, and estimate what the rest of the experiment will take."""

from docfuse.config.schema import Config
from docfuse.files import write_text
from docfuse.workflow.plan.jobs import PreflightJob


def run(job: PreflightJob) -> None:
    # Imported here because planning must not load pandas.
    from docfuse.workflow.overview.preflight import preflight_text
    from docfuse.workflow.plan.experiment import Plan

    text = preflight_text(job, Plan(Config.model_validate_json(job.config)))
    write_text(job.output, text)
    print(text)
