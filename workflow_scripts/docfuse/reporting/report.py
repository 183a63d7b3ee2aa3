"""Renders the report as one self-contained HTML file."""

import base64
import json
from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from docfuse import __version__
from docfuse.config.schema import Config
from docfuse.metrics.registry import METRICS
from docfuse.paper.published import has_papers_data, published_scores
from docfuse.reporting.examples import DRAWN_PER_EFFECT
from docfuse.reporting.results import NOT_RUN
from docfuse.reporting.table import Table
from docfuse.reporting.writers import table_latex, table_tsv


def _data_url(content: bytes | str, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.encode() if isinstance(content, str) else content).decode()}"


def render_report(config: Config, tables: Sequence[Table], **sections: object) -> str:
    """`sections` holds the data for the templates claims, plots, examples and provenance, under those names."""
    tasks = {name: config.task_settings[name] for name in config.tasks}
    entries = [entry for table in tables for entry in table.entries]
    loader = PackageLoader("docfuse.reporting")
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.globals |= {"data_url": _data_url, "table_tsv": table_tsv, "table_latex": table_latex}
    return jinja.get_template("report.html").render(
        sections,
        config=config,
        version=__version__,
        papers_tasks=[name for name, task in tasks.items() if has_papers_data(name, task.parallel, task.testsets)],
        synthetic_tasks=[name for name, task in tasks.items() if task.planted],
        unfinished=sum(entry.result.missing == NOT_RUN for entry in entries),
        published=published_scores(),
        tables=tables,
        drawn_per_effect=DRAWN_PER_EFFECT,
        signatures=sorted({(METRICS[e.cell.metric].label, e.result.signature) for e in entries if e.result.signature}),
        settings=json.dumps(config.model_dump(mode="json", exclude_defaults=True), indent=2, ensure_ascii=False),
    )
