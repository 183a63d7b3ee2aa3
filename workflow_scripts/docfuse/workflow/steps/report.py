"""Write the HTML report."""

from docfuse.config.schema import Config
from docfuse.files import write_text
from docfuse.workflow.plan.jobs import ReportJob


def run(job: ReportJob) -> None:
    # Imported here because planning must not load pandas or matplotlib.
    from docfuse.workflow.overview.report import report_text
    from docfuse.workflow.plan.experiment import Plan

    write_text(job.output, report_text(Plan(Config.model_validate_json(job.config))))
