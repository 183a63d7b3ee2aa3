"""Find a system's fusion scales, by grid search or by learning, and store them in a folder."""

import time
from pathlib import Path
from typing import cast, get_args

from docfuse.corpus.documents import load_documents, sample
from docfuse.files import atomic_folder
from docfuse.models.locations import Models
from docfuse.models.manifest import CACHE, Estimate
from docfuse.paper.systems import SystemRecord
from docfuse.search.settings import (
    LearnedScales,
    MergingScales,
    OnTheFlyScales,
    Point,
    Scales,
    StaticScales,
    restricted_points,
)
from docfuse.testsets.passages import Passage, load_passages
from docfuse.tuning.choices import (
    CustomChoice,
    GridChoice,
    GridPlan,
    LearnedChoice,
    LearningPlan,
    MergingChoice,
    OnTheFlyChoice,
)
from docfuse.workflow.plan import NOT_APPLICABLE, Job, SystemPlan, TaskPlan, Unavailable
from docfuse.workflow.steps.back_translate import plan_back_translation
from docfuse.workflow.steps.corpus import plan_parallel_documents
from docfuse.workflow.steps.grid import open_search, plan_grid_shards
from docfuse.workflow.steps.testset import plan_testset
from docfuse.workflow.steps.vocabulary import crosses_vocabularies


class TuneJob(Job):
    models: Models
    plan: GridPlan | LearningPlan
    shards: list[Path] = []
    """The grid's statistics, if other jobs have decoded it."""
    journals: str = ""
    """Where a grid search saves its progress. It is no output, so Snakemake never deletes it."""

    incidental = ("journals",)

    def run(self) -> None:
        from docfuse.models.ensemble import load_ensemble
        from docfuse.tuning.store import store_contrastive_scales, store_learned_scales

        if isinstance(plan := self.plan, GridPlan) and plan.metric == "bleu":
            self._search_grid(plan)
            return
        models, start = load_ensemble(**dict(self.models)), time.perf_counter()
        with atomic_folder(self.output) as folder:
            if isinstance(plan, GridPlan):
                lm_scale = store_contrastive_scales(folder, models, plan, load_passages(plan.valid))
            else:
                is_testset = plan.data.suffix == ".jsonl"
                passages = load_passages(plan.data) if is_testset else map(Passage.of, load_documents(plan.data))
                chosen = sample(passages, plan.documents, plan.seed) if plan.documents else passages
                lm_scale = store_learned_scales(folder, models, plan, chosen)
        self.write_summary(start, lm_scale=lm_scale)

    def _search_grid(self, plan: GridPlan) -> None:
        from docfuse.tuning.store import store_best_trial

        search = open_search(self, plan)
        search.resume()
        start = time.perf_counter() - search.sheet.seconds  # the time of other jobs and earlier attempts counts too
        scales = store_best_trial(self.output, search)[0].scales
        self.write_summary(start, lm_scale=scales.values[1] if isinstance(scales, StaticScales) else None)
        search.forget()


def plan_models(system: SystemPlan) -> Models:
    """The system's TM, document LM and internal LM, which the scales weight."""
    plan, tm, lm, ilm = system.plan, system.record.tm, system.record.lm, system.record.ilm

    def folder(name: str | None) -> Path | None:
        return plan.model(name, system.seeds) if name else None

    if crosses_vocabularies(plan, tm, lm):  # then only static scales work, and only one internal LM
        ilm = "no-context" if ilm == "ilm" else ilm
        if ilm not in (None, "no-context") or not isinstance(system.record.scales, GridChoice | StaticScales | None):
            raise Unavailable(NOT_APPLICABLE)
    elif ilm == "ilm" and plan.task.lacks_ilm:
        ilm = plan.task.ilm_fallback
    estimate = cast(Estimate, ilm) if ilm in get_args(Estimate) else folder(ilm)
    return Models(tm=folder(tm), lm=CACHE if lm == CACHE and lm not in plan.task.models else folder(lm), ilm=estimate)


def plan_scales(system: SystemPlan) -> Scales | Path | None:
    """The scales themselves if they need no tuning, and else the folder that tuning leaves them in."""
    choice, tuning, has_ilm = system.record.scales, system.config.tuning, system.record.ilm is not None
    if choice is None or isinstance(choice, StaticScales):
        return choice
    if isinstance(choice, OnTheFlyChoice):
        if choice.restricted:
            return OnTheFlyScales(points=restricted_points(tuning.on_the_fly, has_ilm))
        return OnTheFlyScales(points=tuning.on_the_fly_unrestricted.points(has_ilm=has_ilm))
    if (output := system.path(system.layout.scales)) in system.graph.jobs:
        return output
    plan = _grid(system, choice) if isinstance(choice, GridChoice | CustomChoice) else _learning(system, choice)
    journals = str(system.path(system.layout.grid_journal, shard="whole"))
    whole = TuneJob(output=output, models=plan_models(system), plan=plan, journals=journals)
    shards = plan_grid_shards(system, whole.models, plan) if isinstance(plan, GridPlan) else []
    return system.plan.add_with_summary(whole.model_copy(update={"shards": shards}), same_as=whole)


def learns_on_synthetic(plan: TaskPlan, record: SystemRecord) -> bool:
    """True if the system's scales are learned on back-translated documents."""
    if isinstance(record.scales, MergingChoice):
        return not plan.task.parallel_has_documents
    return isinstance(record.scales, LearnedChoice) and record.scales.data == "synthetic"


def _grid(system: SystemPlan, choice: GridChoice | CustomChoice) -> GridPlan:
    tuning, has_lm, has_ilm = system.config.tuning, system.record.lm is not None, system.record.ilm is not None
    candidates: list[Point] | CustomChoice
    if isinstance(choice, CustomChoice):
        candidates, choice = choice, GridChoice()
    elif choice.restricted and has_lm:
        candidates = choice.points or restricted_points(tuning.restricted_grid, has_ilm)
    else:
        candidates = choice.points or tuning.grid.points(has_lm, has_ilm)
    plan = GridPlan(
        candidates=candidates,
        valid=plan_testset(system.plan, choice.testset),
        metric=choice.metric,
        documents=tuning.documents if choice.testset == "valid" else None,
        decoding=system.decoding(tuning.beam),
        mode=tuning.mode,
        seed=tuning.seed,
    )
    # A grid that is too small to race has one result in both modes, so neither setting may change its lineage.
    return plan if plan.rounds > 1 else plan.model_copy(update={"mode": "exact", "seed": 1})


def _learning(system: SystemPlan, choice: LearnedChoice | MergingChoice) -> LearningPlan:
    plan, tuning = system.plan, system.config.tuning
    if learns_on_synthetic(plan, system.record):
        data = plan_back_translation(plan, "held_out", system.seeds)
    else:
        data = plan_testset(plan, "valid") if isinstance(choice, LearnedChoice) else plan_parallel_documents(plan)
    if isinstance(choice, MergingChoice):
        return LearningPlan(
            scales=MergingScales(), data=data, documents=tuning.merging_documents, fitting=tuning.merging_module
        )
    scales = LearnedScales(restricted=choice.restricted, per_subword=choice.per_subword)
    return LearningPlan(scales=scales, data=data, fitting=tuning.learning)
