"""Write one table in every format."""

from pathlib import Path

from docfuse.files import read_json, write_text
from docfuse.metrics.score import Score
from docfuse.reporting.results import ScoreLoader
from docfuse.reporting.table import Table, build_table
from docfuse.workflow.plan.jobs import TableJob


def run(job: TableJob) -> None:
    from docfuse.reporting.writers import table_latex, table_markdown, table_tsv  # planning must not load pandas

    table = table_of(job)
    for suffix, write in {"tsv": table_tsv, "md": table_markdown, "tex": table_latex}.items():
        write_text(Path(f"{job.output}.{suffix}"), write(table))
    write_text(Path(f"{job.output}.json"), table.model_dump_json())


def table_of(job: TableJob, load: ScoreLoader = Score.load) -> Table:
    """The job's table, with a note on each test set whose references occur in the training data."""
    notes = list(job.notes)
    for (task, testset, corpus), path in zip(job.overlaps, job.overlap_counts, strict=True):
        if path.exists() and (counts := read_json(path))["found"]:
            data = "parallel" if corpus == "parallel" else "monolingual"
            share = f"{counts['found']} of {counts['sentences']}"
            notes.append(f"{task}, {testset}: {share} references occur in the {data} data.")
    return build_table(job.output.name, job.title, job.rows, notes, load)
