"""Write the HTML report."""

from docfuse.experiment.config import Config
from docfuse.experiment.jobs import ReportJob
from docfuse.experiment.plan import Plan
from docfuse.files import write_text
from docfuse.reporting.report import render_report


def run(job: ReportJob) -> None:
    write_text(job.output, render_report(Plan(Config.model_validate_json(job.config))))
