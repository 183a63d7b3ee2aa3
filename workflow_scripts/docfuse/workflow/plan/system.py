"""What the steps need to know about one system while they plan its jobs."""

from itertools import product
from pathlib import Path
from typing import cast, get_args

from docfuse.methods.setup import Setup
from docfuse.models.locations import Models
from docfuse.models.manifest import CACHE, Estimate
from docfuse.paper.models import LLM
from docfuse.paper.systems import SystemRecord
from docfuse.search.settings import BeamSettings, StaticScales
from docfuse.tuning.choices import GridChoice
from docfuse.workflow.plan.graph import NOT_APPLICABLE, Unavailable
from docfuse.workflow.plan.task import Seeds, TaskPlan
from docfuse.workflow.steps.tune import learns_on_synthetic, plan_scales
from docfuse.workflow.steps.tune_method import plan_weights


def at_each_seed(plan: TaskPlan, system: str) -> list["SystemPlan"]:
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


class SystemPlan:
    """One system at one choice of seeds."""

    def __init__(self, plan: TaskPlan, name: str, record: SystemRecord, seeds: Seeds) -> None:
        self.plan, self.name, self.record, self.seeds = plan, name, record, seeds
        self.config, self.layout, self.graph = plan.config, plan.layout, plan.graph

    def path(self, pattern: str, **names: str) -> Path:
        return self.plan.path(pattern, system=self.name, **names)

    def models(self) -> Models:
        def folder(name: str | None) -> Path | None:
            return self.plan.model(name, self.seeds) if name else None

        tm, lm, ilm = self.record.tm, self.record.lm, self.record.ilm
        if self.plan.crosses_vocabularies(tm, lm):  # then only static scales work, and only one internal LM
            ilm = "no-context" if ilm == "ilm" else ilm
            if ilm not in (None, "no-context") or not isinstance(self.record.scales, GridChoice | StaticScales | None):
                raise Unavailable(NOT_APPLICABLE)
        elif ilm == "ilm" and self.plan.task.lacks_ilm:
            ilm = self.plan.task.ilm_fallback
        estimate = cast(Estimate, ilm) if ilm in get_args(Estimate) else folder(ilm)
        is_cache = lm == CACHE and lm not in self.plan.task.models
        return Models(tm=folder(tm), lm=CACHE if is_cache else folder(lm), ilm=estimate)

    def untuned_setup(self) -> Setup:
        """The system without the weights that its method tunes for itself."""
        method, plan = self.record.method, self.plan
        setup = Setup(
            method=method,
            models=self.models(),
            scales=plan_scales(self),
            helpers={role: plan.model(name, self.seeds) for role, name in method.helper_names().items()},
        )
        words = {"languages": plan.languages, "word_lists": plan.task.word_lists}
        return setup.model_copy(update=words) if method.reads_word_lists else setup

    def setup(self) -> Setup:
        return self.untuned_setup().model_copy(update={"weights": plan_weights(self)})

    def decoding(self, beam: int | None = None) -> BeamSettings:
        """The settings of its search. The system's own beam size counts first, and then `beam`."""
        usual = self.record.method.search_settings(self.config.decoding)
        context = usual.context.model_copy(update=self.record.context.model_dump(exclude_defaults=True))
        return usual.model_copy(update={"beam": self.record.beam or beam or usual.beam, "context": context})
