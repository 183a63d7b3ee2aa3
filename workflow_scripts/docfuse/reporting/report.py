"""Renders the report as one self-contained HTML file."""

import base64
import json
from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from docfuse import __version__
from docfuse.config.schema import Config
from docfuse.metrics.registry import METRICS
from docfuse.paper.claims import Claim
from docfuse.paper.published import has_papers_data, published_scores
from docfuse.reporting.claims import Finding
from docfuse.reporting.examples import DRAWN_PER_EFFECT, Examples
from docfuse.reporting.plots import Plot
from docfuse.reporting.results import NOT_RUN
from docfuse.reporting.table import Table
from docfuse.reporting.writers import table_latex, table_tsv


def _data_url(content: bytes | str, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.encode() if isinstance(content, str) else content).decode()}"


def render_report(
    config: Config,
    tables: Sequence[Table],
    claims: Sequence[tuple[Claim, Sequence[Finding]]],
    plots: Sequence[Plot],
    examples: Mapping[str, Examples],
    provenance: Mapping[str, object],
) -> str:
    """Each argument after `config` fills the template of the same name. Jinja escapes all of their text."""
    tasks = {name: config.task_settings[name] for name in config.tasks}
    entries = [entry for table in tables for entry in table.entries]
    loader = PackageLoader("docfuse.reporting")
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.globals |= {"data_url": _data_url, "table_tsv": table_tsv, "table_latex": table_latex}
    return jinja.get_template("report.html").render(
        config=config,
        version=__version__,
        papers_tasks=[name for name, task in tasks.items() if has_papers_data(name, task.parallel, task.testsets)],
        synthetic_tasks=[name for name, task in tasks.items() if task.planted],
        unfinished=sum(entry.result.missing == NOT_RUN for entry in entries),
        published=published_scores(),
        tables=tables,
        claims=claims,
        plots=plots,
        examples=examples,
        drawn_per_effect=DRAWN_PER_EFFECT,
        provenance=provenance,
        signatures=sorted({(METRICS[e.cell.metric].label, e.result.signature) for e in entries if e.result.signature}),
        settings=json.dumps(config.model_dump(mode="json", exclude_defaults=True), indent=2, ensure_ascii=False),
    )
