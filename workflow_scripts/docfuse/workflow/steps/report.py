"""Write the HTML report."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.config.schema import Config
from docfuse.files import fingerprint, write_text
from docfuse.reporting.settings import SITE_KEYS
from docfuse.workflow.plan import Job
from docfuse.workflow.steps.examples import plan_examples

if TYPE_CHECKING:
    from docfuse.workflow.plan.experiment import Plan


class ReportJob(Job):
    config: str
    """The config as JSON. The lineage holds `settings`, its fingerprint, which a new default does not change."""
    settings: str
    results: list[Path]
    """The files that the report waits for. It also shows whatever else is finished."""

    incidental, version = ("config",), 2

    def run(self) -> None:
        from docfuse.workflow.overview.report import report_text
        from docfuse.workflow.plan.experiment import Plan

        write_text(self.output, report_text(Plan(Config.model_validate_json(self.config))))


class InterimReportJob(ReportJob):
    step, is_check = "report", True


def plan_report(plan: "Plan", shown: Sequence[Path]) -> None:
    needed = {job.output for job in plan.graph.ancestors(shown)}
    results = [*shown, *(path for task in plan.tasks.values() for path in plan_examples(task, needed))]
    config = plan.config.model_dump_json(exclude=SITE_KEYS)
    settings = fingerprint({key: value for key, value in plan.config.identity().items() if key not in SITE_KEYS})
    plan.graph.add(ReportJob(output=Path(plan.layout.report), config=config, settings=settings, results=results))
    plan.graph.add(InterimReportJob(output=Path(plan.layout.interim_report), config=config, settings="", results=[]))
