"""scores.tsv: every score finished so far, in long form."""

from collections.abc import Iterable
from pathlib import Path

from docfuse.files import write_text
from docfuse.reporting.cells import Cell
from docfuse.reporting.escaping import tsv_row
from docfuse.reporting.finished import Finished
from docfuse.reporting.results import Result, result_of
from docfuse.workflow.plan.experiment import Plan

COLUMNS = [
    *("task", "parallel", "mono", "system", "testset", "metric", "value"),
    *("low", "high", "baseline", "p_value", "seeds", "spread", "resampled", "signature", "data", "note"),
]


def long_form(results: Iterable[tuple[Cell, Result]]) -> str:
    lines = [tsv_row(COLUMNS)]
    for cell, result in results:
        key = (cell.task, cell.row.parallel, cell.row.mono, cell.row.system, cell.testset, cell.metric)
        error = (
            *(result.interval or (None, None)),
            result.baseline,
            result.p_value,
            result.seeds,
            result.spread,
        )
        origin = (result.unit, result.signature, "synthetic" if cell.synthetic else "real", result.missing)
        lines.append(tsv_row([*key, result.value, *error, *origin]))
    return "".join(lines)


def gather_scores(plan: Plan) -> None:
    """Rewrite scores.tsv."""
    finished = Finished(plan)
    results = ((cell, result_of(cell, finished.score)) for cell in plan.cells)
    write_text(Path(plan.layout.scores), long_form(pair for pair in results if pair[1].seeds))
