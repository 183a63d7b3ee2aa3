"""The report: one self-contained HTML file."""

import base64
import json

from jinja2 import Environment, PackageLoader, StrictUndefined

from docfuse.experiment.jobs import ReportJob
from docfuse.metrics.registry import METRICS
from docfuse.models.manifest import read_manifest
from docfuse.reporting.table import Table


def render_report(job: ReportJob) -> str:
    tables = [Table.model_validate_json(path.read_bytes()) for path in job.tables]
    entries = [entry for table in tables for row in table.rows for entry in row]
    signatures = {(METRICS[e.cell.metric].label, e.result.signature) for e in entries if e.result.signature}
    templates = Environment(loader=PackageLoader("docfuse.reporting", "."), autoescape=True, undefined=StrictUndefined)
    return templates.get_template("report.html.jinja").render(
        experiment=job.experiment,
        synthetic_tasks=job.synthetic_tasks,
        tables=[table for table in tables if table.rows],
        figure=base64.b64encode(job.figure.read_bytes()).decode() if job.figure else None,
        models={name: read_manifest(folder) for name, folder in job.models.items()},
        sources=job.sources,
        signatures=sorted(signatures),
        config=json.dumps(json.loads(job.config), indent=2, ensure_ascii=False),
    )
