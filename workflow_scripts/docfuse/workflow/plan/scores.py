"""Planning the scores of one task's systems."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from docfuse.corpus.languages import primary
from docfuse.files import fingerprint
from docfuse.metrics.registry import METRICS
from docfuse.paper import systems
from docfuse.paper.models import LLM
from docfuse.paper.tables import CORPUS_ROWS
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan import jobs
from docfuse.workflow.plan.graph import METRIC_OFF, NOT_APPLICABLE, Unavailable
from docfuse.workflow.plan.system import SystemPlan, learns_on_synthetic, runs_of
from docfuse.workflow.plan.task import ModelPlan


def scores_of(plan: ModelPlan, system: str, testset: str, metric: str) -> list[Path]:
    """The score files of a cell, one for each seed."""
    if system in CORPUS_ROWS:
        return [_corpus_size(plan, system, testset, metric)]
    return [_score(run, testset, metric) for run in runs_of(plan, system)]


def _corpus_size(plan: ModelPlan, row: str, testset: str, metric: str) -> Path:
    name = CORPUS_ROWS[row]
    unknown_boundaries = metric == "documents" and name == "parallel" and not plan.task.parallel_has_documents
    if testset != "train" or metric not in ("documents", "sentences", "words") or unknown_boundaries:
        raise Unavailable(NOT_APPLICABLE)
    output = plan.path(plan.layout.score, system=row, testset=testset, metric=metric)
    return plan.graph.add(jobs.FactJob(output=output, summaries=[summary_of(plan.corpus(name))], key=metric))


def _score(system: SystemPlan, testset: str, metric: str) -> Path:
    output = system.plan.path(system.layout.score, system=system.name, testset=testset, metric=metric)
    if output in system.plan.graph.jobs:
        return output
    _check_meaning(system, testset, metric)
    job = {"fact": _fact, "forced": _forced}.get(METRICS[metric].kind, _of_translation)
    return system.plan.graph.add(job(system, output, testset, metric))


def _forced(system: SystemPlan, output: Path, testset: str, metric: str) -> jobs.Job:
    record, plan = system.record, system.plan
    # Re-ranking has no score of its own; as in Table 3, the LM judges alone.
    alone = (record.rerank_pronouns and not record.scales) or isinstance(record.scales, systems.NoisyChannel)
    return jobs.ForceJob(
        output=output,
        testset=plan.testset(testset),
        models=system.models().model_copy(update={"tm": None} if alone else {}),
        scales=None if alone else system.scales(),
        repair=system.repair(),
        metric=metric,
        context_from=plan.model("tm_llm", system.run) if _makes_context(system, testset, metric) else None,
        context=system.decoding().context.model_copy(update={"strategy": None}),
    )


def _of_translation(system: SystemPlan, output: Path, testset: str, name: str) -> jobs.Job:
    plan, metric = system.plan, METRICS[name]
    passages, translation = plan.testset(testset), system.translation(testset)
    more: dict[str, Any] = system.word_lists() if metric.words or metric.of_documents else {}
    if metric.kind == "comet" and (model := system.config.comet):
        files = jobs.FetchCometJob(output=Path(system.layout.comet_model.format(key=fingerprint(model))), model=model)
        more |= {"comet": model, "comet_files": plan.graph.add(files)}
    if metric.aligned:
        corpus = None
        with suppress(Unavailable):
            corpus = plan.corpus("parallel")
        own, shared = (
            plan.path(system.layout.alignment, system=n, testset=testset) for n in (system.name, "_reference")
        )
        reference = jobs.AlignJob(output=shared, testset=passages, corpus=corpus)
        inputs = {"output": own, "translation": translation, "reference_links": plan.graph.add(reference)}
        more |= {"reference_links": shared, "hypothesis_links": plan.graph.add(reference.model_copy(update=inputs))}
    return jobs.ScoreJob(output=output, testset=passages, translation=translation, metric=name, **more)


def _makes_context(system: SystemPlan, testset: str, metric: str) -> bool:
    """Table 5 scores an LM on MT-GenEval, which has no target context."""
    source, record = system.config.testset(system.plan.name, testset), system.record
    in_table5 = record.tm is None and record.lm in (LLM, "lm_llm") and metric == "contrastive_acc"
    return in_table5 and source is not None and source.format == "mt-geneval"


def _check_meaning(system: SystemPlan, testset: str, name: str) -> None:
    plan, record, metric = system.plan, system.record, METRICS[name]
    source, words = system.config.testset(plan.name, testset), plan.task.words
    is_contrapro = name == "contrastive_acc" or testset == "pronouns"
    fits = source is None or not metric.test_formats or source.format in metric.test_formats
    if (
        (not metric.has_words(words) and metric.words != "thesaurus")
        or (record.rerank_pronouns and words.rerank is None)
        or (is_contrapro and source is None and tuple(map(primary, plan.languages)) != ("en", "de"))
        or not (fits or _makes_context(system, testset, name))
        or (metric.of_documents and source is not None and source.is_contrastive)
        or (record.translations is not None and metric.kind in ("forced", "fact"))
        # Equation 2's scores sum to more than one, and a user's rule need not be normalised.
        or (name == "perplexity" and isinstance(record.scales, systems.OnTheFly | systems.Custom))
        or (name == "perplexity" and plan.crosses_vocabularies(record.tm, record.lm))
    ):
        raise Unavailable(NOT_APPLICABLE)
    if not metric.has_words(words):
        raise Unavailable("no thesaurus")
    if metric.kind == "comet" and system.config.comet is None:
        raise Unavailable(METRIC_OFF)


def _fact(system: SystemPlan, output: Path, testset: str, name: str) -> jobs.Job:
    plan, method = system.plan, system.record.scales
    if name == "search_minutes":
        return jobs.FactJob(output=output, summaries=[summary_of(system.translation(testset))], key="minutes")
    models = system.models()  # a system that cannot be built has no facts either
    tuned = [summary_of(scales)] if isinstance(scales := system.scales(), Path) else []
    if name == "building_minutes":
        results = [path for path in (*dict(models).values(), system.repair(), *tuned) if isinstance(path, Path)]
        shared = {job.output for job in plan.graph.ancestors([plan.model("tm", system.run)])}
        own = plan.graph.ancestors(results, lambda job: job.output in shared)
        stamps = sorted(job.stamp for job in own if job.stamp and not isinstance(job, jobs.TestsetJob))
        return jobs.CostJob(output=output, results=results, stamps=stamps)
    if name == "preparation_minutes":
        if learns_on_synthetic(plan, system.record):
            tuned.append(summary_of(plan.synthetic("held_out", system.run)))
        return jobs.FactJob(output=output, summaries=tuned, key="minutes")
    has_one_scale = (
        system.record.lm is None
        or isinstance(method, systems.GridSearch)
        or (isinstance(method, systems.Learned) and not method.per_subword)
    )
    if name != "lambda" or not has_one_scale:
        raise Unavailable(NOT_APPLICABLE)
    return jobs.FactJob(output=output, summaries=tuned, key="lm_scale")
