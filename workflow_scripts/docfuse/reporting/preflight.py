"""What the preflight found, and what is left to run, as Markdown."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from docfuse.files import read_json
from docfuse.reporting.escaping import markdown_text
from docfuse.reporting.formats import markdown_table
from docfuse.testsets.passages import load_passages
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan import jobs
from docfuse.workflow.plan.estimate import BASIS, Cost, Estimator
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.freshness import Freshness


def preflight_text(job: jobs.PreflightJob, plan: Plan) -> str:
    freshness, estimator = Freshness(plan.graph), Estimator(plan.graph)
    left = list(plan.graph.ancestors([Path(plan.layout.report)], freshness.is_settled))
    sections = [
        f"# Preflight of {markdown_text(plan.config.experiment)}",
        "## Data, fetched and aligned",
        _table(["task", "set", "documents", "sentences", "dropped or repaired"], _data(job)),
        *(f"Not supplied, so their cells will say so: {markdown_text(', '.join(job.missing))}.",) * bool(job.missing),
        "## Environments",
        _table(["environment", "packages", "torch", "GPUs that a job saw"], _environments(job)),
        "## Models",
        _table(["model", "parameters", "GPU hours left"], _models(plan, estimator, freshness)),
        "## Jobs left for the report",
        _table(["step", "jobs", "GPU hours"], _steps(left, estimator)),
        *_overruns(plan, left, estimator),
        "## Disk",
        _table(["storage", "folder", "GB used", "GB to come", "GB free"], _disk(plan, left, estimator)),
        "## Basis",
        *BASIS,
    ]
    return "\n\n".join(sections) + "\n"


def _table(header: list[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(markdown_table(header, [[markdown_text(str(field)) for field in row] for row in rows]))


def _data(job: jobs.PreflightJob) -> Iterator[Sequence[object]]:
    for path in sorted(job.corpora + job.testsets, key=lambda path: path.parent.parent.name):
        if path in job.corpora:
            summary = read_json(summary_of(path))
            counts = summary["documents"], summary["sentences"]
            repairs = "; ".join(f"{count:,} {what}" for what, count in summary["repairs"].items())
        else:
            passages, repairs = load_passages(path), ""
            counts = len(passages), sum(len(passage.source) for passage in passages)
        yield path.parent.parent.name, path.stem, *(f"{count:,}" for count in counts), repairs


def _environments(job: jobs.PreflightJob) -> Iterator[Sequence[object]]:
    for name, path in job.environments.items():
        torch = seen = ""
        if name in job.gpus:
            found = read_json(job.gpus[name])
            torch = f"{found['torch']}, " + (f"CUDA {found['cuda']}" if found["cuda"] else "CPU build")
            seen = ", ".join(found["gpus"]) or "none: models will run on the CPU"
        yield name, len(read_json(path)), torch, seen


def _models(plan: Plan, estimator: Estimator, freshness: Freshness) -> Iterator[Sequence[object]]:
    needed = plan.graph.ancestors([Path(plan.layout.report)])
    for job in sorted((job for job in needed if isinstance(job, jobs.TrainJob)), key=lambda job: job.output):
        hours = 0 if freshness.is_settled(job) else estimator.cost(job).gpu_hours
        name = f"{job.output.parent.parent.name}/{job.output.name}"
        yield name, f"{estimator.parameters(job.output):,}", f"{hours:,.1f}"


def _steps(left: list[jobs.Job], estimator: Estimator) -> Iterator[Sequence[object]]:
    counts, hours = Counter(job.stage for job in left), defaultdict[str, float](float)
    for job in left:
        hours[job.stage] += estimator.cost(job).gpu_hours
    for stage in sorted(counts, key=lambda stage: (-hours[stage], stage)):
        yield stage, counts[stage], f"{hours[stage]:,.1f}" if hours[stage] else ""
    yield "total", len(left), f"{sum(hours.values()):,.1f}"


def _overruns(plan: Plan, left: list[jobs.Job], estimator: Estimator) -> Iterator[str]:
    resources, slow = plan.config.resources, Counter[bool]()
    for job in left:
        trains = isinstance(job, jobs.TrainJob)
        allowed = (
            resources.minutes / 60 * (max(resources.gpus, 1) * plan.config.cluster.training_attempts if trains else 1)
        )
        slow[trains] += estimator.cost(job).gpu_hours > allowed
    if slow[True]:
        yield f"Warning: {slow[True]} trainings may outlast their attempts on a cluster; raise `resources.gpus`."
    if slow[False]:
        yield f"Warning: {slow[False]} other jobs may outlast `resources.minutes`; give them more `shards`."


def _disk(plan: Plan, left: list[jobs.Job], estimator: Estimator) -> Iterator[Sequence[object]]:
    layout, cost = plan.layout, sum(map(estimator.cost, left), Cost())
    places = {"results": (layout.root, cost.kept_bytes), "scratch": (layout.scratch, cost.scratch_bytes)}
    for name, (place, coming) in (places | {"downloads": (layout.downloads, 0)}).items():
        if (folder := Path(place)).exists():
            files = (path for path in folder.rglob("*") if name != "results" or not layout.is_replaceable(path))
            used, free = sum(path.lstat().st_size for path in files if path.is_file()), shutil.disk_usage(folder).free
            warning = " (too little)" if coming > free else ""
            yield name, folder.resolve(), f"{used / 1e9:,.1f}", f"{coming / 1e9:,.1f}", f"{free / 1e9:,.1f}{warning}"
