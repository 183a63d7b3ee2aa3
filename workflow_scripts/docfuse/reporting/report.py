"""The report: one self-contained HTML file, of whatever has finished."""

import base64
import json
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from docfuse import __version__
from docfuse.metrics.registry import METRICS
from docfuse.models.manifest import read_any_manifest, read_manifest
from docfuse.paper import published as paper
from docfuse.paper.tables import FIGURE
from docfuse.reporting import formats
from docfuse.reporting.claims import CLAIMS, findings
from docfuse.reporting.examples import EACH, Examples
from docfuse.reporting.finished import Finished
from docfuse.reporting.plots import Plot, plots
from docfuse.reporting.provenance import provenance
from docfuse.reporting.results import NOT_RUN
from docfuse.reporting.table import Table, build_table
from docfuse.workflow.plan import jobs
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.notes import origins

_FIGURE_TEXTS = "Figure 1: Learned LM scales", "Of the target subwords in the text that they were learned on."


def _data_url(content: bytes | str, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.encode() if isinstance(content, str) else content).decode()}"


def _tables(finished: Finished) -> list[Table]:
    """Those that the config names, and any other that has been built."""
    plan = finished.plan
    names = dict.fromkeys([*plan.reported, *(job.output.name for job in finished.jobs(jobs.TableJob))])
    planned = (plan.graph.jobs[plan.targets[name][0]] for name in names)
    return [build_table(job, finished.score) for job in planned if isinstance(job, jobs.TableJob) and job.rows]


def _figure(finished: Finished) -> list[Plot]:
    drawn = [job for job in finished.jobs(jobs.FigureJob) if not job.missing]
    return [Plot(*_FIGURE_TEXTS, finished.plan.targets[FIGURE][0].read_bytes()) for _ in drawn]


def _examples_name(path: Path) -> str:
    return f"{path.parents[2].name}, {path.stem}: {path.parent.name}"


def render_report(plan: Plan) -> str:
    finished, config = Finished(plan), plan.config
    tables = _tables(finished)
    entries = [entry for table in tables for row in table.rows for entry in row]
    signatures = {(METRICS[e.cell.metric].label, e.result.signature) for e in entries if e.result.signature}
    trained = (*finished.jobs(jobs.TrainJob), *finished.jobs(jobs.MiniAttentionJob))
    templates = Environment(
        loader=PackageLoader("docfuse.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"data_url": _data_url, "formats": formats, "printed": paper.printed}
    return templates.get_template("report.html").render(
        config=config,
        version=__version__,
        papers_tasks=[name for name, task in plan.tasks.items() if paper.is_the_papers(name, task.task)],
        synthetic_tasks=[name for name, task in plan.tasks.items() if task.task.planted],
        unfinished=sum(entry.result.missing == NOT_RUN for entry in entries),
        claims=[(claim, list(findings(claim, finished))) for claim in CLAIMS],
        tables=tables,
        plots=[*_figure(finished), *plots(finished)],
        examples={
            _examples_name(job.output): Examples.model_validate_json(job.output.read_bytes())
            for job in finished.jobs(jobs.ExamplesJob)
        },
        examples_each=EACH,
        models={f"{job.output.parents[1].name}/{job.output.name}": read_manifest(job.output) for job in trained},
        imported={job.output.name: read_any_manifest(job.output) for job in finished.jobs(jobs.ImportJob)},
        sources=list(origins(config)),
        signatures=sorted(signatures),
        provenance=provenance(finished),
        settings=json.dumps(config.model_dump(mode="json", exclude_defaults=True), indent=2, ensure_ascii=False),
    )
