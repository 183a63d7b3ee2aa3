"""The preflight's Markdown summary: what its checks found, and what the remaining jobs will cost."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from docfuse.files import read_json
from docfuse.reporting.escaping import markdown_text
from docfuse.reporting.writers import markdown
from docfuse.testsets.passages import load_passages
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.estimate import BASIS, Cost, Estimator
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.steps.preflight import PreflightJob
from docfuse.workflow.steps.train import TrainJob


def preflight_text(job: PreflightJob, plan: Plan) -> str:
    estimator = Estimator(plan.graph)
    left = estimator.left([Path(plan.layout.report)])
    costs = pd.DataFrame(
        [(each.step, isinstance(each, TrainJob), *estimator.cost(each)) for each in left],
        columns=["step", "trains", *Cost._fields],
    ).astype({"trains": bool, "gpu_hours": float})
    missing = markdown_text(", ".join(job.missing))
    page = Path(__file__).with_name("preflight.md").read_text(encoding="utf-8")
    text = page.format(
        experiment=markdown_text(plan.config.experiment),
        data=_table(["task", "set", "documents", "sentences", "dropped or repaired"], _data(job)),
        missing=missing and f"This data is not supplied, and the cells that need it will say so: {missing}.",
        environments=_table(["environment", "packages", "torch", "GPUs that a job saw"], _environments(job)),
        models=_table(["model", "parameters", "GPU hours left"], _models(plan, estimator)),
        steps=_table(["step", "jobs", "GPU hours"], _steps(costs)),
        overruns="\n\n".join(_overruns(plan, costs)),
        disk=_table(["storage", "folder", "GB used", "GB to come", "GB free"], _disk(plan, costs)),
        basis=BASIS,
    )
    return text.replace("\n\n\n\n", "\n\n")  # drops the empty paragraphs


def _table(header: list[str], lines: Iterable[Sequence[object]]) -> str:
    return markdown(pd.DataFrame(lines, columns=header).map(lambda field: markdown_text(str(field))))


def _data(job: PreflightJob) -> Iterator[Sequence[object]]:
    for path in sorted(job.corpora + job.testsets, key=lambda path: path.parent.parent.name):
        if path in job.corpora:
            summary = read_json(summary_of(path))
            counts = summary["documents"], summary["sentences"]
            repairs = "; ".join(f"{count:,} {what}" for what, count in summary["repairs"].items())
        else:
            passages, repairs = load_passages(path), ""
            counts = len(passages), sum(len(passage.source) for passage in passages)
        yield path.parent.parent.name, path.stem, *(f"{count:,}" for count in counts), repairs


def _environments(job: PreflightJob) -> Iterator[Sequence[object]]:
    for name, path in job.environments.items():
        torch = seen = ""
        if name in job.gpus:
            found = read_json(job.gpus[name])
            torch = f"{found['torch']}, " + (f"CUDA {found['cuda']}" if found["cuda"] else "CPU build")
            seen = ", ".join(found["gpus"]) or "none: models will run on the CPU"
        yield name, len(read_json(path)), torch, seen


def _models(plan: Plan, estimator: Estimator) -> Iterator[Sequence[object]]:
    needed = plan.graph.ancestors([Path(plan.layout.report)])
    for job in sorted((job for job in needed if isinstance(job, TrainJob)), key=lambda job: job.output):
        hours = 0 if estimator.is_finished(job) else estimator.cost(job).gpu_hours
        name = f"{job.output.parent.parent.name}/{job.output.name}"
        yield name, f"{estimator.parameters(job.output):,}", f"{hours:,.1f}"


def _steps(costs: pd.DataFrame) -> Iterator[Sequence[object]]:
    steps = costs.groupby("step").gpu_hours.agg(["size", "sum"]).sort_values("sum", ascending=False, kind="stable")
    for step, count, hours in steps.itertuples():
        yield step, count, f"{hours:,.1f}" if hours else ""
    yield "total", len(costs), f"{costs.gpu_hours.sum():,.1f}"


def _overruns(plan: Plan, costs: pd.DataFrame) -> Iterator[str]:
    """Warnings about jobs that may not finish within the cluster's time limit."""
    job_hours = plan.config.resources.minutes / 60
    training_hours = job_hours * max(plan.config.resources.gpus, 1) * plan.config.cluster.training_attempts
    if count := sum(costs.gpu_hours[costs.trains] > training_hours):
        yield f"Warning: {count} trainings may not finish within their attempts on a cluster; raise `resources.gpus`."
    if count := sum(costs.gpu_hours[~costs.trains] > job_hours):
        yield f"Warning: {count} other jobs may take longer than `resources.minutes`; give them more `shards`."


def _disk(plan: Plan, costs: pd.DataFrame) -> Iterator[Sequence[object]]:
    layout = plan.layout
    places = {"results": (layout.root, costs.kept_bytes.sum()), "scratch": (layout.scratch, costs.scratch_bytes.sum())}
    for name, (place, coming) in (places | {"downloads": (layout.downloads, 0)}).items():
        if (folder := Path(place)).exists():
            files = (path for path in folder.rglob("*") if name != "results" or not layout.is_replaceable(path))
            used, free = sum(path.lstat().st_size for path in files if path.is_file()), shutil.disk_usage(folder).free
            warning = " (too little)" if coming > free else ""
            yield name, folder.resolve(), f"{used / 1e9:,.1f}", f"{coming / 1e9:,.1f}", f"{free / 1e9:,.1f}{warning}"
