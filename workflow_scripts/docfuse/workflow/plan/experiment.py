"""The whole experiment: every table's cells, and through them every job."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, cast

from docfuse.config.schema import Config
from docfuse.metrics.registry import METRICS
from docfuse.paper.built_in import TABLES, further_tables
from docfuse.paper.systems import SystemRecord
from docfuse.paper.tables import BEFORE_AFTER, FIGURE, FIGURE_SYSTEM, Column, Row, TableRecord
from docfuse.reporting.cells import Cell, Heading
from docfuse.workflow.layout import Layout
from docfuse.workflow.plan import Job, TaskPlan
from docfuse.workflow.plan.graph import Graph, Unavailable
from docfuse.workflow.plan.scores import at_each_seed, scores_of
from docfuse.workflow.steps.figure import plan_figure
from docfuse.workflow.steps.preflight import plan_checks
from docfuse.workflow.steps.report import plan_report
from docfuse.workflow.steps.table import TableJob, plan_table
from docfuse.workflow.steps.translate import plan_files
from docfuse.workflow.steps.tune import plan_setup


class Plan:
    """Asks for the score of each table cell, which asks for its translation, scales, models and data in turn."""

    def __init__(self, config: Config) -> None:
        self.config, self.layout = config, Layout(config.experiment)
        self.graph = Graph(self.layout)
        self.tasks = {name: TaskPlan(config, name, self.graph) for name in config.all_tasks}
        self.systems = config.all_systems
        self.tables = _tables(config)
        self.targets = {name: self._table(name, table) for name, table in self.tables.items()}
        """The files of each table, figure and check, by its name."""
        self.targets[FIGURE] = plan_figure(at_each_seed(self.tasks[config.tasks[0]], FIGURE_SYSTEM)[0])
        self.reported = self._reported()
        """The names of the report's tables and figure."""
        plan_report(self, [path for name in self.reported for path in self.targets[name]])
        usual = {
            *TABLES,
            *(n for n, table in config.own_tables.items() if not table.built_with),
            FIGURE,
            *self.reported,
        }
        usual |= {name for name, table in self.tables.items() if table.built_with in usual}
        needed = list(self.graph.ancestors(path for name in usual for path in self.targets[name]))
        self.targets |= plan_checks(self, needed)
        for name, table in self.tables.items():
            if table.built_with:
                self.targets[table.built_with] = [*self.targets[table.built_with], *self.targets[name]]
        if config.translate:
            self.targets.setdefault("translate", [plan_files(config.translate, config, self.graph)])
        self.targets.setdefault("weights", list(self._own_weights()))
        self.targets.setdefault("report_so_far", [Path(self.layout.interim_report)])

    @cached_property
    def cells(self) -> list[Cell]:
        """Every cell that scores.tsv may list: each row with each score that can be asked for."""
        rows: dict[tuple[str, str, str], Row] = {}
        for row in (row for table in self.tables.values() for row in table.rows):
            heading = self._heading(row)
            rows.setdefault((heading.parallel, heading.mono, heading.system), row)
        listed = [column for table in self.tables.values() for column in _columns(table)]
        found: list[Cell] = []
        usual = {column.task for table in self.tables.values() if not table.built_with for column in table.columns}
        for task, plan in self.tasks.items():
            if task not in {*self.config.tasks, *usual}:  # listing every system in a side task would slow every run
                found += (
                    c
                    for table in self._planned_tables()
                    for row in table.rows
                    for c in row
                    if c.task == task and c.scores
                )
                continue
            measured = [name for name, metric in METRICS.items() if metric.kind != "fact"]
            others = [Column(testset=testset, metric=name) for testset in plan.task.testsets for name in measured]
            for row in rows.values():
                cells = (self._cell(row, task, column, compare=True) for column in dict.fromkeys(listed + others))
                found += (cell for cell in cells if cell.scores)
        return found

    def _planned_tables(self) -> list[TableJob]:
        return [cast(TableJob, self.graph.jobs[self.targets[name][0]]) for name in self.tables]

    def job_for(self, path: Path) -> Job | None:
        """The job that writes a file. Jobs that no table needs are planned only once one of them is asked for."""
        if path not in self.graph.jobs:
            _ = self.cells  # listing them registers their jobs
        return self.graph.jobs.get(path)

    def _heading(self, row: Row) -> Heading:
        record = self.systems.get(row.system) or SystemRecord()
        strategy = record.context.strategy or self.config.decoding.context.strategy
        return Heading(
            id=row.system,
            parallel=row.parallel or record.parallel,
            mono=row.mono or record.mono,
            system=row.name or row.system,
            label=(row.label or record.label or row.system) + " (oracle)" * (strategy == "reference"),
        )

    def _cell(self, row: Row, task: str, column: Column, compare: bool) -> Cell:
        plan, heading = self.tasks[task], self._heading(row)
        synthetic = plan.task.planted is not None
        cell = Cell(row=heading, task=task, synthetic=synthetic, testset=column.testset, metric=column.metric)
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
        places = [(task, column) for task in tasks for column in _columns(table) if not column.task]
        places += [(column.task, column) for column in _columns(table) if column.task]
        # A table builds only what it shows, so a row is tested only if its baseline is a row too.
        cells = [[self._cell(row, *place, self._baseline(row) in shown) for place in places] for row in rows]
        own, notes = name in self.config.own_tables, []
        if hidden := [r.system for r in table.rows if r not in rows and (own or r.system in self.config.own_systems)]:
            notes.append(f"Left out, since the config's `systems` does not list them: {', '.join(hidden)}.")
        return plan_table(self, name, table.title, cells, notes)

    def _own_weights(self) -> Iterator[Path]:
        """The weights that the methods of the config's own systems fit for themselves."""
        names = [name for name, system in self.config.own_systems.items() if system.method.tuning_sets()]
        for plan, name in product(self.tasks.values(), names):
            with suppress(Unavailable):
                if self.systems[name].method.applies_to(plan.languages, plan.task.words):
                    yield from filter(None, (plan_setup(system).weights for system in at_each_seed(plan, name)))

    def _reported(self) -> list[str]:
        if self.config.report is not None:
            return self.config.report
        selected, tasks = self.config.systems, [plan.task for plan in self.tasks.values()]
        first = [BEFORE_AFTER] if any("tm" in task.models and task.mono and task.lacks_ilm for task in tasks) else []
        figure = [FIGURE] if selected is None or FIGURE_SYSTEM in selected else []
        return list(dict.fromkeys([*first, *TABLES, *self.config.own_tables, *figure]))


def _tables(config: Config) -> dict[str, TableRecord]:
    """All tables by name. A user's system that none of their own tables shows is added to Tables 1 to 3."""
    tables = {**TABLES, **further_tables(config.ablation.testset), **config.own_tables}
    shown = {row.system for table in config.own_tables.values() for row in table.rows}
    rows = [Row(system=name) for name in config.own_systems if name not in shown]
    for name in ("table1", "table2", "table3"):
        tables[name] = tables[name].model_copy(update={"rows": [*tables[name].rows, *rows]})
    return tables


def _columns(table: TableRecord) -> list[Column]:
    """A table's columns, with the companion of any metric that must not be shown alone."""
    columns = []
    for column in table.columns:
        companions = METRICS[column.metric].shown_with
        columns += [column, *(Column(testset=column.testset, metric=name, task=column.task) for name in companions)]
    return list(dict.fromkeys(columns))
