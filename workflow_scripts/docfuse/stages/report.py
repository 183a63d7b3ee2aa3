"""Write the HTML report."""

from docfuse.experiment.jobs import ReportJob
from docfuse.files import write_text
from docfuse.reporting.report import render_report


def run(job: ReportJob) -> None:
    write_text(job.output, render_report(job))
