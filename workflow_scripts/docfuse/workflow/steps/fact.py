"""Store times, sizes and scales as scores, so that tables can show them."""

from pathlib import Path

from docfuse.files import read_json
from docfuse.metrics.score import Score
from docfuse.models.manifest import Manifest, read_any_manifest
from docfuse.paper.tables import CORPUS_ROWS
from docfuse.tuning.choices import GridChoice, LearnedChoice
from docfuse.workflow.plan import NOT_APPLICABLE, Job, SystemPlan, TaskPlan, Unavailable, summary_of
from docfuse.workflow.plan.stamps import read_stamp
from docfuse.workflow.steps.back_translate import plan_back_translation
from docfuse.workflow.steps.corpus import plan_corpus
from docfuse.workflow.steps.decode import plan_translation
from docfuse.workflow.steps.tune import learns_on_synthetic, plan_setup


class FactJob(Job):
    """Store as a score a figure that earlier steps noted: a time, a size or a scale."""

    summaries: list[Path]
    key: str
    """The fact is the sum of this entry over the summaries."""

    def run(self) -> None:
        Score(value=sum(read_json(path)[self.key] for path in self.summaries), lineage=self.lineage).save(self.output)


def plan_corpus_size(plan: TaskPlan, row: str, testset: str, metric: str) -> Path:
    name = CORPUS_ROWS[row]
    unknown_boundaries = metric == "documents" and name == "parallel" and not plan.task.parallel_has_documents
    if testset != "train" or metric not in ("documents", "sentences", "words") or unknown_boundaries:
        raise Unavailable(NOT_APPLICABLE)
    output = plan.path(plan.layout.score, system=row, testset=testset, metric=metric)
    return plan.graph.add(FactJob(output=output, summaries=[summary_of(plan_corpus(plan, name))], key=metric))


def plan_fact(system: SystemPlan, output: Path, testset: str, name: str) -> Path:
    def total(key: str, *results: Path) -> Path:
        return system.graph.add(FactJob(output=output, summaries=list(map(summary_of, results)), key=key))

    if name == "search_minutes":
        return total("minutes", plan_translation(system, testset))
    record, setup = system.record, plan_setup(system)
    tuned = [path for path in (setup.scales, setup.weights) if isinstance(path, Path)]
    models = [path for _, path in setup.models if isinstance(path, Path)]
    if name == "parameters":
        job = ParametersJob(output=output, results=list(dict.fromkeys([*models, *setup.helpers.values()])))
        return system.graph.add(job)
    if name == "building_minutes":
        helpers = [] if setup.weights else setup.helpers.values()  # tuned weights depend on these models already
        return plan_cost(system, output, [*models, *helpers, *map(summary_of, tuned)])
    if name == "preparation_minutes":
        if learns_on_synthetic(system.plan, record):
            tuned.append(plan_back_translation(system.plan, "held_out", system.seeds))
        return total("minutes", *tuned)
    is_learned_as_one = isinstance(record.scales, LearnedChoice) and not record.scales.per_subword
    if name != "lambda" or not (record.lm is None or isinstance(record.scales, GridChoice) or is_learned_as_one):
        raise Unavailable(NOT_APPLICABLE)
    return total("lm_scale", *(path for path in tuned if path == setup.scales))


class ParametersJob(Job):
    """Store as a score how many parameters a system's models have. With a Hugging Face model it has no value."""

    results: list[Path]

    def run(self) -> None:
        manifests = [read_any_manifest(folder) for folder in self.results]
        counts = [each.parameters for each in manifests if isinstance(each, Manifest)]
        Score(value=sum(counts) if len(counts) == len(manifests) else None, lineage=self.lineage).save(self.output)


class CostJob(Job):
    """Store as a score the time that it took to build a system's models and scales."""

    results: list[Path]
    stamps: list[str]
    """The stamps of the jobs that made those results, other than the jobs that the baseline needs too."""

    def run(self) -> None:
        times = [stamp.seconds if (stamp := read_stamp(Path(path))) else None for path in self.stamps]
        minutes = None if None in times else sum(filter(None, times)) / 60
        Score(value=minutes, lineage=self.lineage).save(self.output)


def plan_cost(system: SystemPlan, output: Path, results: list[Path]) -> Path:
    shared = {job.output for job in system.graph.ancestors([system.plan.model("tm", system.seeds)])}
    own = system.graph.ancestors(results, lambda job: job.output in shared)
    stamps = sorted(job.stamp for job in own if job.stamp and job.step != "testset")
    return system.graph.add(CostJob(output=output, results=results, stamps=stamps))
