"""Write a table, and count the overlaps of test and training data that its notes report."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.corpus.documents import load_documents
from docfuse.files import read_json, write_json, write_text
from docfuse.metrics.registry import METRICS
from docfuse.metrics.score import Score
from docfuse.reporting.cells import Cell
from docfuse.reporting.results import ScoreLoader
from docfuse.reporting.table import Table, build_table
from docfuse.testsets.exclusion import overlap
from docfuse.testsets.passages import load_passages
from docfuse.workflow.layout import TABLE_FORMATS
from docfuse.workflow.plan import Job
from docfuse.workflow.plan.notes import RowSystems, table_notes
from docfuse.workflow.plan.scales_notes import chosen, searched_scales
from docfuse.workflow.plan.scores import at_each_seed
from docfuse.workflow.steps.testset import plan_testset

if TYPE_CHECKING:
    from docfuse.workflow.plan.experiment import Plan


class TableJob(Job):
    """Write one table in every format."""

    title: str
    rows: list[list[Cell]]
    notes: list[str]
    overlaps: list[tuple[str, str, str]] = []
    overlap_counts: list[Path] = []
    """For each task, test set and corpus in `overlaps`, the file that counts the sentences they share."""
    tuned: list[tuple[int, str]] = []
    scales: list[Path] = []
    """For each row number and task in `tuned`, the folder of the scales that a grid search chose."""

    version = 2

    def run(self) -> None:
        from docfuse.reporting.latex import table_latex
        from docfuse.reporting.writers import table_markdown, table_tsv

        table = self.table()
        texts = {"tsv": table_tsv(table), "md": table_markdown(table), "tex": table_latex(table)}
        for suffix, text in (texts | {"json": table.model_dump_json()}).items():
            write_text(Path(f"{self.output}.{suffix}"), text)

    def table(self, load: ScoreLoader = Score.load, has: Callable[[Path], bool] = Path.exists) -> Table:
        """The table, with the notes that depend on results. `has` tells whether a result is finished."""
        notes = [*self.notes, *self._chosen_notes(has), *self._overlap_notes(has)]
        return build_table(self.output.name, self.title, self.rows, notes, load)

    def _chosen_notes(self, has: Callable[[Path], bool]) -> Iterator[str]:
        """What each grid search chose. A row whose seeds chose differently gets each choice."""
        by_task: dict[str, dict[int, dict[str, None]]] = {}
        for (number, task), folder in zip(self.tuned, self.scales, strict=True):
            if has(folder) and (winner := chosen(folder)):
                by_task.setdefault(task, {}).setdefault(number, {})[winner] = None
        for task, rows in by_task.items():
            yield f"Chosen for {task}: " + "; ".join(f"row {n}: {' or '.join(own)}" for n, own in rows.items()) + "."

    def _overlap_notes(self, has: Callable[[Path], bool]) -> Iterator[str]:
        for (task, testset, corpus), path in zip(self.overlaps, self.overlap_counts, strict=True):
            if has(path) and (counts := read_json(path))["found"]:
                data = "parallel" if corpus == "parallel" else "monolingual"
                share = f"{counts['found']} of {counts['sentences']}"
                yield f"{task}, {testset}: {share} references occur in the {data} data."


def plan_table(plan: "Plan", name: str, title: str, rows: list[list[Cell]], notes: Sequence[str] = ()) -> list[Path]:
    """`notes` come after those that follow from the cells."""
    stem, systems = plan.layout.table.format(table=name), _row_systems(plan, rows)
    counts = _plan_overlaps(plan, [cell for row in rows for cell in row])
    searches = [
        (n, each.plan.name, found) for n, own in systems.items() for each in own if (found := searched_scales(each))
    ]
    job = TableJob(
        output=Path(stem),
        title=title,
        rows=rows,
        notes=[*table_notes(plan.config, rows, systems), *notes],
        overlaps=list(counts),
        overlap_counts=list(counts.values()),
        tuned=[(number, task) for number, task, _ in searches],
        scales=[search.output for _, _, search in searches],
    )
    files = [Path(f"{stem}.{suffix}") for suffix in TABLE_FORMATS]
    plan.graph.add(job, files)
    return files


def _row_systems(plan: "Plan", rows: list[list[Cell]]) -> RowSystems:
    found = {}
    for number, row in enumerate(rows, 1):
        tasks = dict.fromkeys(cell.task for cell in row if cell.scores and cell.row.id in plan.systems)
        if systems := [system for task in tasks for system in at_each_seed(plan.tasks[task], row[0].row.id)]:
            found[number] = systems
    return found


def _plan_overlaps(plan: "Plan", cells: list[Cell]) -> dict[tuple[str, str, str], Path]:
    """Compare each test set that is scored with each corpus that the table's models learn from."""
    scored = [cell for cell in cells if cell.scores and METRICS[cell.metric].kind != "fact"]
    needed = {job.output for job in plan.graph.ancestors(path for cell in scored for path in cell.scores[:1])}
    counts = {}
    for name, testset in dict.fromkeys((c.task, plan.config.ablated(c.task, c.testset)[0]) for c in scored):
        own = plan.tasks[name]
        for corpus in ("parallel", "mono") if testset not in own.task.exclude and not own.task.planted else ():
            if (path := own.path(plan.layout.corpus, corpus=corpus)) in needed:
                output = own.path(plan.layout.overlap, corpus=corpus, testset=testset)
                job = OverlapJob(output=output, testset=plan_testset(own, testset), corpus=path)
                counts[name, testset, corpus] = plan.graph.add(job)
    return counts


class OverlapJob(Job):
    """Count the sentences of a test set that a training corpus holds too."""

    testset: Path
    corpus: Path

    def run(self) -> None:
        references = [line for passage in load_passages(self.testset) for line in passage.reference]
        targets = (segment[-1] for document in load_documents(self.corpus) for segment in document)
        write_json(self.output, {"found": overlap(references, targets), "sentences": len(references)})
