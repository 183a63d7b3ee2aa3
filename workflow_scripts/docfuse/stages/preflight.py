"""Sum up the checks, and estimate what the rest of the experiment will take."""

from docfuse.experiment.config import Config
from docfuse.experiment.jobs import PreflightJob
from docfuse.experiment.plan import Plan
from docfuse.files import write_text
from docfuse.reporting.preflight import preflight_text


def run(job: PreflightJob) -> None:
    text = preflight_text(job, Plan(Config.model_validate_json(job.config)))
    write_text(job.output, text)
    print(text)
