"""Gathers what the report shows from the finished results."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from docfuse.files import read_json
from docfuse.models.manifest import read_any_manifest, read_manifest
from docfuse.paper.claims import CLAIMS
from docfuse.paper.tables import FIGURE
from docfuse.reporting.changes import drawn_changes
from docfuse.reporting.claims import findings
from docfuse.reporting.examples import Examples
from docfuse.reporting.plots import Plot, plots
from docfuse.reporting.report import render_report
from docfuse.reporting.table import Table
from docfuse.workflow.layout import summary_of
from docfuse.workflow.overview.finished import Finished
from docfuse.workflow.overview.origin import origin
from docfuse.workflow.plan.experiment import Plan
from docfuse.workflow.plan.notes import origins
from docfuse.workflow.plan.stamps import read_stamp
from docfuse.workflow.steps.decode import DecodeJob
from docfuse.workflow.steps.examples import ExamplesJob
from docfuse.workflow.steps.figure import FigureJob
from docfuse.workflow.steps.import_model import ImportJob
from docfuse.workflow.steps.join import JoinTranslationJob
from docfuse.workflow.steps.table import TableJob
from docfuse.workflow.steps.train import MiniAttentionJob, TrainJob


def report_text(plan: Plan) -> str:
    finished = Finished(plan)
    tasks = [finished.of_task(task) for task in plan.tasks.values()]
    claims = [(claim, findings(claim, tasks)) for claim in CLAIMS]
    drawn = [plot for task in tasks for plot in plots(task)]
    if any(not job.missing for job in finished.jobs(FigureJob)):
        caption = "The scale of each target subword that occurs in the text that the scales were learned on."
        drawn.insert(0, Plot("Figure 1: Learned LM scales", caption, plan.targets[FIGURE][0].read_bytes()))
    examples = {
        f"{path.parents[2].name}, {path.stem}: {path.parent.name}": Examples.model_validate_json(path.read_bytes())
        for path in (job.output for job in finished.jobs(ExamplesJob))
    }
    sections = {"claims": claims, "plots": drawn, "examples": examples, "provenance": _provenance(finished)}
    return render_report(plan.config, _tables(finished), changes=dict(_changes(finished)), **sections)


def _changes(finished: Finished) -> Iterator[tuple[str, object]]:
    """For each finished translation whose method records its changes: its name, its size, and some of those."""
    for job in (*finished.jobs(DecodeJob), *finished.jobs(JoinTranslationJob)):
        path = job.output
        if not finished.plan.layout.is_replaceable(path) and (changed := read_json(summary_of(path)).get("changed")):
            name = f"{path.parents[2].name}, {path.stem}: {path.parent.name}"
            yield name, (path.read_bytes().count(b"\n"), drawn_changes(changed))


def _tables(finished: Finished) -> list[Table]:
    """The tables that the config's `report` names, followed by any other that has been built."""
    plan = finished.plan
    names = dict.fromkeys([*plan.reported, *(job.output.name for job in finished.jobs(TableJob))])
    planned = (plan.graph.jobs[plan.targets[name][0]] for name in names)
    return [job.table(finished.score, finished.has) for job in planned if isinstance(job, TableJob) and job.rows]


def _provenance(finished: Finished) -> dict[str, object]:
    """What provenance.html lists. Jobs whose output was purged are included, because their stamps are kept."""
    graph = finished.plan.graph
    usage, checksums, steps_by_package = [], {}, defaultdict(set)
    for job in map(graph.jobs.__getitem__, graph.outputs):
        stamp = read_stamp(Path(job.stamp))
        if stamp and stamp.lineage == job.lineage and stamp.seconds is not None:
            usage.append((job.step, stamp.seconds, stamp.peak_mb or 0))
            checksums.update(stamp.checksums)
            for package_and_version in stamp.packages.items():
                steps_by_package[package_and_version].add(job.step)
    trained = (*finished.jobs(TrainJob), *finished.jobs(MiniAttentionJob))
    return {
        "origin": origin(),
        "models": {f"{job.output.parents[1].name}/{job.output.name}": read_manifest(job.output) for job in trained},
        "imported": {job.output.name: read_any_manifest(job.output) for job in finished.jobs(ImportJob)},
        "usage": pd.DataFrame(usage, columns=["step", "seconds", "peak_mb"]).groupby("step", sort=False),
        "packages": sorted(steps_by_package.items()),
        "checksums": checksums,
        "sources": list(origins(finished.plan.config)),
    }
