"""Write a table, and count the overlaps of test and training data that its notes report."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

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

    def run(self) -> None:
        from docfuse.reporting.writers import table_latex, table_markdown, table_tsv

        table = self.table()
        texts = {"tsv": table_tsv(table), "md": table_markdown(table), "tex": table_latex(table)}
        for suffix, text in (texts | {"json": table.model_dump_json()}).items():
            write_text(Path(f"{self.output}.{suffix}"), text)

    def table(self, load: ScoreLoader = Score.load) -> Table:
        """The table, with a note on each test set whose references occur in the training data."""
        notes = list(self.notes)
        for (task, testset, corpus), path in zip(self.overlaps, self.overlap_counts, strict=True):
            if path.exists() and (counts := read_json(path))["found"]:
                data = "parallel" if corpus == "parallel" else "monolingual"
                share = f"{counts['found']} of {counts['sentences']}"
                notes.append(f"{task}, {testset}: {share} references occur in the {data} data.")
        return build_table(self.output.name, self.title, self.rows, notes, load)


def plan_table(plan: "Plan", name: str, title: str, rows: list[list[Cell]], notes: list[str]) -> list[Path]:
    stem = plan.layout.table.format(table=name)
    counts = _plan_overlaps(plan, [cell for row in rows for cell in row])
    overlaps: dict[str, Any] = {"overlaps": list(counts), "overlap_counts": list(counts.values())}
    files = [Path(f"{stem}.{suffix}") for suffix in TABLE_FORMATS]
    plan.graph.add(TableJob(output=Path(stem), title=title, rows=rows, notes=notes, **overlaps), files)
    return files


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
