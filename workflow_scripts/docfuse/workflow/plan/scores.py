"""Planning the scores behind one table cell, or telling why the cell has none."""

from itertools import product
from pathlib import Path

from docfuse.corpus.languages import primary
from docfuse.methods.steering import language_file
from docfuse.metrics.registry import METRICS
from docfuse.paper.models import LLM
from docfuse.paper.tables import CORPUS_ROWS
from docfuse.tuning.choices import CustomChoice, OnTheFlyChoice
from docfuse.workflow.plan import SystemPlan, TaskPlan
from docfuse.workflow.plan.graph import METRIC_OFF, NOT_APPLICABLE, Unavailable
from docfuse.workflow.steps.decode import plan_forced_score, translates_context
from docfuse.workflow.steps.fact import plan_corpus_size, plan_fact
from docfuse.workflow.steps.score import plan_score
from docfuse.workflow.steps.tune import learns_on_synthetic
from docfuse.workflow.steps.vocabulary import crosses_vocabularies


def at_each_seed(plan: TaskPlan, system: str) -> list[SystemPlan]:
    """The system at every combination of its models' seeds.

    Adding a seed then only adds jobs, and each TM weighs the same in a system's mean as in its baseline's.
    """
    record = plan.config.all_systems[system]
    models = record.model_names()
    if learns_on_synthetic(plan, record):
        models.append("backward")
    elif record.tm is None and record.lm in (LLM, "lm_llm"):
        models.append("tm_llm")  # it translates MT-GenEval's context
    roles = {role for model in models for role in plan.roles(model)}
    choices = {role: values if role in roles else values[:1] for role, values in plan.config.seeds}
    combinations = [dict(zip(choices, choice, strict=True)) for choice in product(*choices.values())]
    return [SystemPlan(plan, plan.seeded(system, roles, seeds), record, seeds) for seeds in combinations]


def scores_of(plan: TaskPlan, system: str, testset: str, metric: str) -> list[Path]:
    """The score files of a cell, one for each choice of seeds."""
    if system in CORPUS_ROWS:
        return [plan_corpus_size(plan, system, testset, metric)]
    return [_score(seeded, testset, metric) for seeded in at_each_seed(plan, system)]


def _score(system: SystemPlan, testset: str, metric: str) -> Path:
    output = system.path(system.layout.score, testset=testset, metric=metric)
    if output in system.graph.jobs:
        return output
    _check_meaning(system, testset, metric)
    plan = {"fact": plan_fact, "forced": plan_forced_score}.get(METRICS[metric].kind, plan_score)
    return plan(system, output, testset, metric)


def _check_meaning(system: SystemPlan, testset: str, name: str) -> None:
    """Raise `Unavailable` if the metric means nothing for this system on this test set, or cannot be had."""
    plan, record, metric = system.plan, system.record, METRICS[name]
    source, words = system.config.testset(plan.name, testset), plan.task.words
    is_contrapro = name == "contrastive_acc" or testset == "pronouns"
    fits = source is None or not metric.test_formats or source.format in metric.test_formats
    if (
        (not metric.has_words(words) and metric.words != "thesaurus")
        or not record.method.applies_to(plan.languages, words)
        or (record.formality != "any" and not language_file(*plan.languages))
        or (is_contrapro and source is None and tuple(map(primary, plan.languages)) != ("en", "de"))
        or not (fits or translates_context(system, testset, name))
        or (metric.of_documents and source is not None and (source.is_contrastive or bool(source.containing)))
        or (record.translations is not None and metric.kind in ("forced", "fact"))
        # Equation 2's scores sum to more than one, and a user's rule need not be normalised.
        or (name == "perplexity" and isinstance(record.scales, OnTheFlyChoice | CustomChoice))
        or (name == "perplexity" and crosses_vocabularies(plan, record.tm, record.lm))
    ):
        raise Unavailable(NOT_APPLICABLE)
    if not metric.has_words(words):
        raise Unavailable("no thesaurus")
    if metric.kind == "comet" and system.config.comet is None:
        raise Unavailable(METRIC_OFF)
