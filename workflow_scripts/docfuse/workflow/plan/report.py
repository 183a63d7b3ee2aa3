"""Planning the report, and the examples that it shows."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from docfuse.workflow.plan import jobs
from docfuse.workflow.plan.task import ModelPlan

_SITE = {"mirror", "resources", "cluster", "storage"}
_EXAMPLE_SYSTEMS = ("lm_on_the_fly", "lm_static")
_EXAMPLE_SETS = ("test", "pronouns")


def plan_report(tasks: Mapping[str, ModelPlan], shown: Sequence[Path]) -> None:
    first = next(iter(tasks.values()))
    graph, layout, config = first.graph, first.layout, first.config.model_dump_json(exclude=_SITE)
    needed = {job.output for job in graph.ancestors(shown)}
    examples = [graph.add(job) for plan in tasks.values() for job in _examples(plan, needed)]
    graph.add(jobs.ReportJob(output=Path(layout.report), config=config, results=[*shown, *examples]))
    graph.add(jobs.InterimReportJob(output=Path(layout.interim_report), config=config, results=[]))


def _examples(plan: ModelPlan, needed: set[Path]) -> Iterator[jobs.ExamplesJob]:
    """Of translations that the report's tables have made anyway."""
    for system in (*_EXAMPLE_SYSTEMS, *plan.config.own_systems):
        own = plan.config.own_systems.get(system)
        names = (system, (own and own.baseline) or "baseline")
        for testset in _EXAMPLE_SETS:
            fused, baseline = (plan.path(plan.layout.translation, system=n, testset=testset) for n in names)
            if not {fused, baseline} <= needed:
                continue
            job = plan.graph.jobs[fused]
            job = plan.graph.jobs[job.shards[0]] if isinstance(job, jobs.JoinJob) else job
            if not isinstance(job, jobs.DecodeJob) or job.decoding.context.strategy == "reference":
                continue
            if job.models.lm and job.scales and not job.channel:
                output = plan.path(plan.layout.examples, system=system, testset=testset)
                same = {name: getattr(job, name) for name in ("models", "scales", "testset", "decoding")}
                yield jobs.ExamplesJob(output=output, translation=fused, baseline=baseline, **same)
