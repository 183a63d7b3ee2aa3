"""Finds the cheapest part of an experiment that still compares a system with its baseline."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from docfuse.reporting.cells import Cell
from docfuse.workflow.plan.estimate import Estimator
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps.table import TableJob

PAIR = ["baseline", "lm_on_the_fly"]
"""The least that shows the paper's method: on-the-fly scales need neither tuning nor back-translation."""


class Subset(NamedTuple):
    table: str
    settings: dict[str, list[str]]
    """The config's `tasks` and `systems`, where the subset narrows them."""
    scores: list[Path]

    def __str__(self) -> str:
        words = {"tasks": "on", "systems": "with"}
        return " ".join([self.table, *(f"{words[key]} {' and '.join(names)}" for key, names in self.settings.items())])


def cells_of(plan: Plan, table: str) -> list[Cell]:
    job = plan.graph.jobs[plan.targets[table][0]]
    assert isinstance(job, TableJob)
    return [cell for row in job.rows for cell in row]


def cheapest_subset(plan: Plan, tables: Iterable[str], estimator: Estimator) -> Subset | None:
    """One of the tables on one task, of those that are not finished. Tables that can be cut down to `PAIR` go first."""
    ranked = []
    for subset, has_pair in (found for table in tables for found in _subsets(plan, table)):
        if costs := list(map(estimator.cost, estimator.left(subset.scores))):
            rank = not has_pair, any(cost.unknown for cost in costs), sum(cost.gpu_hours for cost in costs)
            ranked.append((rank, subset))
    return min(ranked, key=lambda entry: entry[0])[1] if ranked else None


def _subsets(plan: Plan, table: str) -> Iterator[tuple[Subset, bool]]:
    """The table on each task where it compares systems, and whether it then shows just `PAIR`."""
    config, scored = plan.config, [cell for cell in cells_of(plan, table) if cell.scores]
    others = {column.task for column in plan.tables[table].columns}
    for task in config.tasks:
        cells = [cell for cell in scored if cell.task == task or cell.task in others]
        pair = [cell for cell in cells if cell.row.id in PAIR]
        has_pair = table not in config.own_tables and {cell.row.id for cell in pair} == set(PAIR)
        cells = pair if has_pair else cells
        if any(cell.baseline_scores for cell in cells):
            settings = {"tasks": [task]} if len(config.tasks) > 1 else {}
            settings |= {"systems": PAIR} if has_pair and config.systems != PAIR else {}
            yield Subset(table, settings, [path for cell in cells for path in cell.scores]), has_pair
