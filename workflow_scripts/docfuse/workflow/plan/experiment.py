"""The whole experiment: every table's cells, and through them every job."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from docfuse.config.schema import Config
from docfuse.metrics.registry import METRICS
from docfuse.paper.systems import SYSTEMS, SystemRecord
from docfuse.paper.tables import (
    BEFORE_AFTER,
    FIGURE,
    FIGURE_SYSTEM,
    TABLES,
    Column,
    Row,
    TableRecord,
    further_tables,
)
from docfuse.reporting.cells import Cell, Heading
from docfuse.workflow.layout import FIGURE_FORMATS, TABLE_FORMATS, Layout
from docfuse.workflow.plan import jobs
from docfuse.workflow.plan.checks import plan_checks
from docfuse.workflow.plan.graph import Graph, Unavailable
from docfuse.workflow.plan.notes import table_notes
from docfuse.workflow.plan.report import plan_report
from docfuse.workflow.plan.scores import scores_of
from docfuse.workflow.plan.system import runs_of
from docfuse.workflow.plan.task import ModelPlan


class Plan:
    def __init__(self, config: Config) -> None:
        self.config, self.layout = config, Layout(config.experiment)
        self.graph = Graph(self.layout)
        self.tasks = {name: ModelPlan(config, name, self.layout, self.graph) for name in config.tasks}
        self.systems = {**SYSTEMS, **config.own_systems}
        self.tables = _tables(config)
        self.targets = {name: self._table(name, table) for name, table in self.tables.items()}
        """The files of each table, figure and check, by its name."""
        self.targets[FIGURE] = self._figure()
        self.reported = self._reported()
        """The names of the report's tables and figure."""
        plan_report(self.tasks, [path for name in self.reported for path in self.targets[name]])
        usual = {*TABLES, *config.own_tables, FIGURE, *self.reported}
        needed = list(self.graph.ancestors(path for name in usual for path in self.targets[name]))
        self.targets |= plan_checks(config, self.graph, needed)
        self.targets.setdefault("report_so_far", [Path(self.layout.interim_report)])

    @cached_property
    def cells(self) -> list[Cell]:
        """What scores.tsv may list: each row's name with each score that can be asked for."""
        return list(self._all_cells())

    def job_for(self, path: Path) -> jobs.Job | None:
        """Jobs that no table shows are planned only when one is asked for."""
        if path not in self.graph.jobs:
            _ = self.cells  # listing them registers their jobs
        return self.graph.jobs.get(path)

    def _heading(self, row: Row) -> Heading:
        record = self.systems.get(row.system, SystemRecord())
        strategy = record.context.strategy or self.config.decoding.context.strategy
        return Heading(
            parallel=row.parallel or record.parallel,
            mono=row.mono or record.mono,
            system=row.name or row.system,
            label=(row.label or record.label or row.system) + " (oracle)" * (strategy == "reference"),
        )

    def _cell(self, row: Row, task: str, column: Column, compare: bool) -> Cell:
        plan, heading = self.tasks[task], self._heading(row)
        cell = Cell(
            row=heading,
            task=task,
            synthetic=plan.task.planted is not None,
            testset=column.testset,
            metric=column.metric,
        )
        try:
            found: dict[str, Any] = {"scores": scores_of(plan, row.system, column.testset, column.metric)}
        except Unavailable as reason:
            return cell.model_copy(update={"missing": str(reason)})
        if column.against and found["scores"]:
            found |= {"baseline_scores": scores_of(plan, row.system, column.against, column.metric)}
            found |= {"baseline": f"itself on {column.against}"}
        elif compare and (baseline := self._baseline(row)) and METRICS[column.metric].kind != "fact":
            with suppress(Unavailable):
                found |= {"baseline_scores": scores_of(plan, baseline, column.testset, column.metric)}
                found |= {"baseline": baseline}
        return cell.model_copy(update=found)

    def _baseline(self, row: Row) -> str | None:
        return self.systems[row.system].baseline if row.system in self.systems else None

    def _table(self, name: str, table: TableRecord) -> list[Path]:
        selected = self.config.systems
        rows = [r for r in table.rows if selected is None or r.system in selected or r.system not in self.systems]
        shown = {row.system for row in rows}
        tasks = self.config.tasks[:1] if table.first_task_only else self.config.tasks
        # A table builds only what it shows, so a row is tested only if its baseline is a row too.
        cells = [
            [self._cell(row, task, c, self._baseline(row) in shown) for task in tasks for c in _columns(table)]
            for row in rows
        ]
        scored = (row for row, its_cells in zip(rows, cells, strict=True) if any(cell.scores for cell in its_cells))
        records = [self.systems[row.system] for row in scored if row.system in self.systems]
        notes = table_notes(self.config, records, [cell for row in cells for cell in row])
        stem = self.layout.table.format(table=name)
        files = [Path(f"{stem}.{suffix}") for suffix in TABLE_FORMATS]
        counts = self._overlaps([cell for row in cells for cell in row])
        job = jobs.TableJob(
            output=Path(stem),
            title=table.title,
            rows=cells,
            notes=notes,
            overlaps=list(counts),
            overlap_counts=list(counts.values()),
        )
        self.graph.add(job, files)
        return files

    def _overlaps(self, cells: list[Cell]) -> dict[tuple[str, str, str], Path]:
        """Of each test set that is scored, with each corpus that the table's models learn from."""
        scored = [cell for cell in cells if cell.scores and METRICS[cell.metric].kind != "fact"]
        needed = {job.output for job in self.graph.ancestors(path for cell in scored for path in cell.scores[:1])}
        counts = {}
        for task, testset in dict.fromkeys((c.task, self.config.ablated(c.task, c.testset)[0]) for c in scored):
            plan = self.tasks[task]
            for corpus in ("parallel", "mono") if testset not in plan.task.exclude and not plan.task.planted else ():
                if (path := plan.path(self.layout.corpus, corpus=corpus)) in needed:
                    output = plan.path(self.layout.overlap, corpus=corpus, testset=testset)
                    job = jobs.OverlapJob(output=output, testset=plan.testset(testset), corpus=path)
                    counts[task, testset, corpus] = self.graph.add(job)
        return counts

    def _figure(self) -> list[Path]:
        name, plan = next(iter(self.tasks.items()))
        job = jobs.FigureJob(output=Path(self.layout.figure), task=name, synthetic=plan.task.planted is not None)
        found: dict[str, Any]
        try:
            found = {
                "scales": runs_of(plan, FIGURE_SYSTEM)[0].scales(),
                "vocabulary": plan.vocabulary(),
                "text": plan.corpus("held_out"),
            }
        except Unavailable as reason:
            found = {"missing": str(reason)}
        files = [Path(f"{self.layout.figure}.{suffix}") for suffix in FIGURE_FORMATS]
        self.graph.add(job.model_copy(update=found), files)
        return files

    def _reported(self) -> list[str]:
        if self.config.report is not None:
            return self.config.report
        selected, tasks = self.config.systems, [plan.task for plan in self.tasks.values()]
        first = [BEFORE_AFTER] if any("tm" in task.models and task.mono and task.lacks_ilm for task in tasks) else []
        figure = [FIGURE] if selected is None or FIGURE_SYSTEM in selected else []
        return list(dict.fromkeys([*first, *TABLES, *self.config.own_tables, *figure]))

    def _all_cells(self) -> Iterator[Cell]:
        rows: dict[tuple[str, str, str], Row] = {}
        for row in (row for table in self.tables.values() for row in table.rows):
            heading = self._heading(row)
            rows.setdefault((heading.parallel, heading.mono, heading.system), row)
        listed = [column for table in self.tables.values() for column in _columns(table)]
        for task, plan in self.tasks.items():
            measured = [name for name, metric in METRICS.items() if metric.kind != "fact"]
            others = [Column(testset=testset, metric=name) for testset in plan.task.testsets for name in measured]
            for row in rows.values():
                cells = (self._cell(row, task, column, compare=True) for column in dict.fromkeys(listed + others))
                yield from (cell for cell in cells if cell.scores)


def _tables(config: Config) -> dict[str, TableRecord]:
    """A user's system that none of their own tables shows joins the three main ones."""
    tables = {**TABLES, **further_tables(config.ablation.testset), **config.own_tables}
    shown = {row.system for table in config.own_tables.values() for row in table.rows}
    rows = [Row(system=name) for name in config.own_systems if name not in shown]
    for name in ("table1", "table2", "table3"):
        tables[name] = tables[name].model_copy(update={"rows": [*tables[name].rows, *rows]})
    return tables


def _columns(table: TableRecord) -> list[Column]:
    """Gender accuracy never stands without BLEU on the same text."""
    columns = []
    for column in table.columns:
        columns.append(column)
        if column.metric == "gender_acc":
            columns.append(Column(testset=column.testset, metric="bleu"))
    return list(dict.fromkeys(columns))
