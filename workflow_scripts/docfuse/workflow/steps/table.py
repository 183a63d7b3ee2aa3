"""Write one table in every format."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from docfuse.files import write_text
from docfuse.metrics.registry import METRICS
from docfuse.reporting.cells import Cell
from docfuse.workflow.layout import TABLE_FORMATS
from docfuse.workflow.plan.job import Job
from docfuse.workflow.steps.overlap import plan_overlap

if TYPE_CHECKING:
    from docfuse.workflow.plan.experiment import Plan


class TableJob(Job):
    title: str
    rows: list[list[Cell]]
    notes: list[str]
    overlaps: list[tuple[str, str, str]] = []
    overlap_counts: list[Path] = []
    """For each task, test set and corpus in `overlaps`, the file that counts the sentences they share."""

    def run(self) -> None:
        from docfuse.reporting.formats import latex, markdown, tsv
        from docfuse.reporting.table import build_table

        table = build_table(self)
        texts = {"tsv": tsv(table), "md": markdown(table), "tex": latex(table), "json": table.model_dump_json()}
        for suffix, text in texts.items():
            write_text(Path(f"{self.output}.{suffix}"), text)


def plan_table(plan: Plan, name: str, title: str, rows: list[list[Cell]], notes: list[str]) -> list[Path]:
    stem = plan.layout.table.format(table=name)
    counts = _plan_overlaps(plan, [cell for row in rows for cell in row])
    overlaps: dict[str, Any] = {"overlaps": list(counts), "overlap_counts": list(counts.values())}
    files = [Path(f"{stem}.{suffix}") for suffix in TABLE_FORMATS]
    plan.graph.add(TableJob(output=Path(stem), title=title, rows=rows, notes=notes, **overlaps), files)
    return files


def _plan_overlaps(plan: Plan, cells: list[Cell]) -> dict[tuple[str, str, str], Path]:
    """Compare each test set that is scored with each corpus that the table's models learn from."""
    scored = [cell for cell in cells if cell.scores and METRICS[cell.metric].kind != "fact"]
    needed = {job.output for job in plan.graph.ancestors(path for cell in scored for path in cell.scores[:1])}
    counts = {}
    for name, testset in dict.fromkeys((c.task, plan.config.ablated(c.task, c.testset)[0]) for c in scored):
        own = plan.tasks[name]
        for corpus in ("parallel", "mono") if testset not in own.task.exclude and not own.task.planted else ():
            if (path := own.path(plan.layout.corpus, corpus=corpus)) in needed:
                counts[name, testset, corpus] = plan_overlap(own, testset, path)
    return counts
