"""Renders the report as one self-contained HTML file."""

import base64
from collections.abc import Sequence

from docfuse.config.schema import Config
from docfuse.metrics.registry import METRICS
from docfuse.paper.published import has_papers_data, published_scores
from docfuse.reporting.comparison import compare
from docfuse.reporting.examples import DRAWN_PER_EFFECT
from docfuse.reporting.latex import table_latex
from docfuse.reporting.pages import template
from docfuse.reporting.settings import config_yaml
from docfuse.reporting.table import Table
from docfuse.reporting.writers import table_tsv


def _data_url(content: bytes | str, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.encode() if isinstance(content, str) else content).decode()}"


def render_report(config: Config, tables: Sequence[Table], **sections: object) -> str:
    """`sections` holds the data for the templates changes, claims, plots, examples and provenance, by name."""
    tasks = {name: config.task_settings[name] for name in config.all_tasks}
    entries = [entry for table in tables for entry in table.entries]
    return template("report.html").render(
        sections,
        data_url=_data_url,
        table_tsv=table_tsv,
        table_latex=table_latex,
        compare=compare,
        config=config,
        papers_tasks=[name for name, task in tasks.items() if has_papers_data(name, task.parallel, task.testsets)],
        synthetic_tasks=[name for name, task in tasks.items() if task.planted],
        unfinished=sum(entry.result.seeds < len(entry.cell.scores) for entry in entries),
        published=published_scores(),
        tables=tables,
        drawn_per_effect=DRAWN_PER_EFFECT,
        signatures=sorted({(METRICS[e.cell.metric].label, e.result.signature) for e in entries if e.result.signature}),
        settings=config_yaml(config),
    )
