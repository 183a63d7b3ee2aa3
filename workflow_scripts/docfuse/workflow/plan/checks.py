"""Planning `fetch` and `preflight`, from the jobs that the tables need."""

from collections.abc import Sequence
from pathlib import Path

from docfuse.config.schema import Config
from docfuse.workflow.plan import jobs
from docfuse.workflow.plan.graph import Graph


def plan_checks(config: Config, graph: Graph, needed: Sequence[jobs.Job]) -> dict[str, list[Path]]:
    """The files of those two targets."""

    def outputs(*kinds: type[jobs.Job]) -> list[Path]:
        return sorted(job.output for job in needed if isinstance(job, kinds))

    def check(pattern: str, name: str, gpu: bool) -> Path:
        return graph.add(jobs.CheckJob(output=Path(pattern.format(environment=name)), gpu=gpu))

    with_torch = ["fairseq", "decode", *(["comet"] if outputs(jobs.FetchCometJob) else [])]
    aligner = ["align"] if outputs(jobs.AlignJob) else []
    environments = {name: check(graph.layout.environment, name, gpu=False) for name in ["text", *with_torch, *aligner]}
    used = {entry for name in config.tasks for entry in config.task_settings[name].data_entries()}
    preflight = jobs.PreflightJob(
        output=Path(graph.layout.preflight),
        config=config.model_dump_json(exclude={"storage"}),
        corpora=outputs(jobs.CorpusJob),
        testsets=[path for path in outputs(jobs.TestsetJob, jobs.AblationJob) if not path.stem.endswith("+whole")],
        models=outputs(jobs.FetchCometJob, jobs.ImportJob),
        environments=environments,
        gpus={name: check(graph.layout.gpu, name, gpu=True) for name in with_torch},
        missing=sorted(name for name in used if not (config.data[name].url or config.data[name].path)),
    )
    fetched = [*outputs(jobs.DownloadJob, jobs.FetchCometJob, jobs.ImportJob), *environments.values()]
    return {"fetch": fetched, "preflight": [graph.add(preflight)]}
