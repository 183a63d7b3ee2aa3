"""Tune a system: find its fusion scales, and fit the weights that its method has of its own."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from docfuse.corpus.documents import load_documents, sample
from docfuse.corpus.languages import bleu_tokeniser
from docfuse.corpus.shards import Shard
from docfuse.files import atomic_folder
from docfuse.methods.setup import Setup
from docfuse.models.locations import Models
from docfuse.models.manifest import CACHE, Estimate
from docfuse.paper.systems import SystemRecord
from docfuse.search import settings
from docfuse.testsets.passages import Passage, load_passages
from docfuse.tuning import choices
from docfuse.tuning.choices import CustomChoice, GridChoice, GridPlan, LearnedChoice, LearningPlan, MergingChoice
from docfuse.workflow.plan import NOT_APPLICABLE, Job, SystemPlan, TaskPlan, Unavailable
from docfuse.workflow.steps.back_translate import plan_back_translation
from docfuse.workflow.steps.corpus import plan_parallel_documents
from docfuse.workflow.steps.testset import plan_testset
from docfuse.workflow.steps.vocabulary import crosses_vocabularies

if TYPE_CHECKING:
    from docfuse.tuning.grid import GridSearch


class TuneJob(Job):
    """Find a system's fusion scales, by grid search or by learning, and store them in a folder."""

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
        self.write_summary(start, lm_scale=scales.values[1] if isinstance(scales, settings.StaticScales) else None)
        search.forget()


def plan_models(system: SystemPlan) -> Models:
    """The system's TM, document LM and internal LM, which the scales weight."""
    plan, tm, lm, ilm = system.plan, system.record.tm, system.record.lm, system.record.ilm

    def folder(name: str | None) -> Path | None:
        return plan.model(name, system.seeds) if name else None

    if crosses_vocabularies(plan, tm, lm):  # then only static scales work, and only one internal LM
        ilm = "no-context" if ilm == "ilm" else ilm
        is_static = isinstance(system.record.scales, GridChoice | settings.StaticScales | None)
        if ilm not in (None, "no-context") or not is_static:
            raise Unavailable(NOT_APPLICABLE)
    elif ilm == "ilm" and plan.task.lacks_ilm:
        ilm = plan.task.ilm_fallback
    estimate = cast(Estimate, ilm) if ilm in get_args(Estimate) else folder(ilm)
    return Models(tm=folder(tm), lm=CACHE if lm == CACHE and lm not in plan.task.models else folder(lm), ilm=estimate)


def plan_scales(system: SystemPlan) -> settings.Scales | Path | None:
    """The scales themselves if they need no tuning, and else the folder that tuning leaves them in."""
    choice, tuning, has_ilm = system.record.scales, system.config.tuning, system.record.ilm is not None
    if choice is None or isinstance(choice, settings.StaticScales):
        return choice
    if isinstance(choice, choices.OnTheFlyChoice):
        if choice.restricted:
            return settings.OnTheFlyScales(points=settings.restricted_points(tuning.on_the_fly, has_ilm))
        return settings.OnTheFlyScales(points=tuning.on_the_fly_unrestricted.points(has_ilm=has_ilm))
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
    candidates: list[settings.Point] | CustomChoice
    if isinstance(choice, CustomChoice):
        candidates, choice = choice, GridChoice()
    elif choice.restricted and has_lm:
        candidates = choice.points or settings.restricted_points(tuning.restricted_grid, has_ilm)
    else:
        candidates = choice.points or tuning.grid.points(has_lm, has_ilm)
    language = system.plan.languages[1]
    plan = GridPlan(
        candidates=candidates,
        valid=plan_testset(system.plan, choice.testset),
        metric=choice.metric,
        documents=tuning.documents if choice.testset == "valid" else None,
        decoding=system.decoding(tuning.beam),
        mode=tuning.mode,
        seed=tuning.seed,
        target_language=language if choice.metric == "bleu" and bleu_tokeniser(language) else "",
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
        documents, fitting = tuning.merging_documents, tuning.merging_module.beside(plan.task.recipes.tm)
        return LearningPlan(scales=settings.MergingScales(), data=data, documents=documents, fitting=fitting)
    scales = settings.LearnedScales(restricted=choice.restricted, per_subword=choice.per_subword)
    return LearningPlan(scales=scales, data=data, fitting=tuning.learning.beside(plan.task.recipes.tm))


class GridShardJob(Job):
    """Decode one shard of one round of a grid search."""

    models: Models
    grid: GridPlan
    round: int
    shard: Shard
    shards: list[Path]
    """The shards of the earlier rounds."""
    journals: str

    step, version = "grid", 2

    def run(self) -> None:
        search = open_search(self, self.grid)
        search.run_shard(self.round, self.shard).save(self.output)
        search.forget()


def open_search(job: GridShardJob | TuneJob, plan: GridPlan) -> "GridSearch":
    """A grid search that knows what the job's earlier shards have decoded."""
    from docfuse.methods.running import Translator
    from docfuse.tuning.grid import GridSearch
    from docfuse.tuning.sheet import Block

    def progress(message: str) -> None:
        print(f"{job.output}: {message}", flush=True)

    passages = load_passages(plan.valid)
    search = GridSearch(job.models, plan, passages, Path(job.journals), progress=progress, translator=Translator)
    search.add(map(Block.load, job.shards))
    return search


def plan_grid_shards(system: SystemPlan, models: Models, grid: GridPlan) -> list[Path]:
    """No shards for a grid that is small enough for the tuning job to decode it itself."""
    count, paths = system.config.tuning.shards, list[Path]()
    if grid.metric != "bleu" or count == 1 or grid.points <= len(settings.TENTHS):
        return paths
    for number in range(grid.rounds):
        earlier = list(paths)
        for shard in Shard.all(count):
            name = f"round{number + 1}.{shard}" if grid.rounds > 1 else str(shard)
            job = GridShardJob(
                output=system.path(system.layout.grid_shard, shard=name),
                models=models,
                grid=grid,
                round=number,
                shard=shard,
                shards=earlier,
                journals=str(system.path(system.layout.grid_journal, shard=name)),
            )
            paths.append(system.graph.add(job))
    return paths


class TuneMethodJob(Job):
    """Fit the weights that a method has of its own, such as those of noisy-channel re-ranking."""

    system: Setup
    testsets: dict[str, Path]
    documents: int | None
    """The size of the sample that is taken of the set `valid`."""
    decoding: settings.BeamSettings

    def run(self) -> None:
        from docfuse.methods.running import Translator, load

        sets = {name: load_passages(path) for name, path in self.testsets.items()}
        if self.documents:
            sets["valid"] = sample(sets["valid"], self.documents, seed=1)
        translator, start = Translator(load(self.system), self.decoding), time.perf_counter()
        with atomic_folder(self.output) as folder:
            self.system.method.tune(translator, sets, folder)
        self.write_summary(start)


def plan_setup(system: SystemPlan) -> Setup:
    """All that a system reads: its models, its scales and, if its method tunes any, its weights."""
    plan, method = system.plan, system.record.method
    helpers = {role: plan.model(name, system.seeds) for role, name in method.helper_names().items()}
    setup = Setup(method=method, models=plan_models(system), scales=plan_scales(system), helpers=helpers)
    if method.reads_word_lists:
        setup = setup.model_copy(update={"languages": plan.languages, "word_lists": plan.task.word_lists})
    if not (testsets := {name: plan_testset(plan, name) for name in method.tuning_sets()}):
        return setup
    # The weights lie where a system's fusion scales do, or beside them if it has both.
    output = system.path(system.layout.scales + (".weights" if setup.scales else ""))
    documents = system.config.tuning.documents if "valid" in testsets else None
    tuned = setup.model_copy(update={"languages": plan.languages}) if bleu_tokeniser(plan.languages[1]) else setup
    job = TuneMethodJob(output=output, system=tuned, testsets=testsets, documents=documents, decoding=system.decoding())
    return setup.model_copy(update={"weights": plan.add_with_summary(job)})
