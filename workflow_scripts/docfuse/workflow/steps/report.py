"""Write the HTML report."""

from docfuse.config.schema import Config
from docfuse.files import write_text
from docfuse.reporting.report import render_report
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.jobs import ReportJob


def run(job: ReportJob) -> None:
    write_text(job.output, render_report(Plan(Config.model_validate_json(job.config))))
