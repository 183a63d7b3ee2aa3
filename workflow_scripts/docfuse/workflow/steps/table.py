"""Write one table in every format."""

from pathlib import Path

from docfuse.files import write_text
from docfuse.reporting.formats import latex, markdown, tsv
from docfuse.reporting.table import build_table
from docfuse.workflow.plan.jobs import TableJob


def run(job: TableJob) -> None:
    table = build_table(job)
    texts = {"tsv": tsv(table), "md": markdown(table), "tex": latex(table), "json": table.model_dump_json()}
    for suffix, text in texts.items():
        write_text(Path(f"{job.output}.{suffix}"), text)
