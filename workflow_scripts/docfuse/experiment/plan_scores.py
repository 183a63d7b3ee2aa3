"""Planning one task's systems: their scales, translations and scores."""

from itertools import product
from pathlib import Path
from typing import cast, get_args

from docfuse.corpus.shards import Shard
from docfuse.experiment import jobs, systems
from docfuse.experiment.graph import METRIC_OFF, NOT_APPLICABLE, NOT_SUPPLIED, Unavailable
from docfuse.experiment.layout import summary_of
from docfuse.experiment.plan_models import ModelPlan, Run
from docfuse.experiment.systems import SYSTEMS, SystemRecord
from docfuse.experiment.tables import CORPUS_ROWS
from docfuse.files import fingerprint
from docfuse.metrics.registry import METRICS
from docfuse.models.manifest import Estimate
from docfuse.search.settings import (
    TENTHS,
    LearnedScales,
    MergingScales,
    OnTheFlyScales,
    Point,
    Scales,
    StaticScales,
    restricted_points,
)


def scores_of(plan: ModelPlan, system: str, testset: str, metric: str) -> list[Path]:
    """The score files of a cell, one for each seed."""
    if system in CORPUS_ROWS:
        return [_corpus_size(plan, system, testset, metric)]
    return [run.score(testset, metric) for run in runs_of(plan, system)]


def runs_of(plan: ModelPlan, system: str) -> list["SystemPlan"]:
    record = {**SYSTEMS, **plan.config.own_systems}[system]
    models = [] if record.translations is not None else [record.tm, record.lm, record.ilm]
    if _learns_on_synthetic(plan, record):
        models.append("backward")
    roles = {role for model in models for role in plan.roles(model)}
    seeds = dict(plan.config.seeds)
    # Every combination: adding a seed then only adds runs, and each TM weighs the same in a system and its baseline.
    choices = [values if role in roles else values[:1] for role, values in seeds.items()]
    runs = [dict(zip(seeds, choice, strict=True)) for choice in product(*choices)]
    return [SystemPlan(plan, plan.seeded(system, roles, run), record, run) for run in runs]


def _learns_on_synthetic(plan: ModelPlan, record: SystemRecord) -> bool:
    if isinstance(record.scales, systems.Merging):
        return not plan.task.parallel_has_documents
    return isinstance(record.scales, systems.Learned) and record.scales.data == "synthetic"


def _corpus_size(plan: ModelPlan, row: str, testset: str, metric: str) -> Path:
    name = CORPUS_ROWS[row]
    unknown_boundaries = metric == "documents" and name == "parallel" and not plan.task.parallel_has_documents
    if testset != "train" or metric not in ("documents", "sentences", "words") or unknown_boundaries:
        raise Unavailable(NOT_APPLICABLE)
    output = plan.path(plan.layout.score, system=row, testset=testset, metric=metric)
    return plan.graph.add(jobs.FactJob(output=output, summaries=[summary_of(plan.corpus(name))], key=metric))


class SystemPlan:
    """One system at one choice of seeds."""

    def __init__(self, plan: ModelPlan, name: str, record: SystemRecord, run: Run) -> None:
        self.plan, self.name, self.record, self.run = plan, name, record, run
        self.config, self.layout = plan.config, plan.layout

    def models(self) -> jobs.Models:
        def folder(name: str | None) -> Path | None:
            return self.plan.model(name, self.run) if name else None

        tm, lm, ilm = self.record.tm, self.record.lm, self.record.ilm
        estimate = cast(Estimate, ilm) if ilm in get_args(Estimate) else folder(ilm)
        return jobs.Models(tm=folder(tm), lm=folder(lm), ilm=estimate)

    def scales(self) -> Scales | Path | None:
        """The scales themselves, or the folder that tuning leaves them in."""
        method, tuning = self.record.scales, self.config.tuning
        if method is None or isinstance(method, StaticScales):
            return method
        if isinstance(method, systems.OnTheFly):
            has_ilm = self.record.ilm is not None
            if method.restricted:
                return OnTheFlyScales(points=restricted_points(tuning.on_the_fly, has_ilm))
            return OnTheFlyScales(points=tuning.on_the_fly_unrestricted.points(has_ilm=has_ilm))
        output = self.plan.path(self.layout.scales, system=self.name)
        if output in self.plan.graph.jobs:
            return output
        fit = self._learning if isinstance(method, systems.Learned | systems.Merging) else self._grid
        whole = jobs.TuneJob(output=output, models=self.models(), method=fit(), journals=self._journals("whole"))
        return self.plan.add_with_summary(whole.model_copy(update={"shards": self._grid_shards(whole)}), same_as=whole)

    def _grid_shards(self, whole: jobs.TuneJob) -> list[Path]:
        grid, count = whole.method, self.config.tuning.shards
        if not isinstance(grid, jobs.GridPlan) or count == 1 or grid.points <= len(TENTHS):
            return []
        paths: list[Path] = []
        for number in range(grid.rounds):
            earlier = list(paths)
            for shard in Shard.all(count):
                name = f"round{number + 1}.{shard}" if grid.rounds > 1 else str(shard)
                job = jobs.GridShardJob(
                    output=self.plan.path(self.layout.grid_shard, system=self.name, shard=name),
                    models=whole.models,
                    grid=grid,
                    round=number,
                    shard=shard,
                    shards=earlier,
                    journals=self._journals(name),
                )
                paths.append(self.plan.graph.add(job))
        return paths

    def _journals(self, shard: str) -> str:
        return str(self.plan.path(self.layout.grid_journal, system=self.name, shard=shard))

    def _grid(self) -> jobs.GridPlan:
        method, tuning, decoding = self.record.scales, self.config.tuning, self.config.decoding
        has_lm, has_ilm = self.record.lm is not None, self.record.ilm is not None
        candidates: list[Point] | systems.Custom
        if isinstance(method, systems.Custom):
            candidates = method
        elif isinstance(method, systems.GridSearch) and method.restricted and has_lm:
            candidates = restricted_points(tuning.restricted_grid, has_ilm)
        else:
            candidates = tuning.grid.points(has_lm, has_ilm)
        plan = jobs.GridPlan(
            candidates=candidates,
            valid=self.plan.testset("valid"),
            documents=tuning.documents,
            decoding=decoding.model_copy(update={"beam": tuning.beam or decoding.beam}),
            mode=tuning.mode,
            seed=tuning.seed,
        )
        return plan if plan.rounds > 1 else plan.model_copy(update={"mode": "exact", "seed": 1})  # they change nothing

    def _learning(self) -> jobs.LearningPlan:
        method, tuning = self.record.scales, self.config.tuning
        if not isinstance(method, systems.Learned):
            synthetic = _learns_on_synthetic(self.plan, self.record)
            return jobs.LearningPlan(
                scales=MergingScales(),
                data=self.plan.synthetic("held_out", self.run) if synthetic else self.plan.parallel_documents(),
                documents=tuning.merging_documents,
                fitting=tuning.merging_module,
            )
        return jobs.LearningPlan(
            scales=LearnedScales(restricted=method.restricted, per_subword=method.per_subword),
            data=self.plan.testset("valid") if method.data == "valid" else self.plan.synthetic("held_out", self.run),
            fitting=tuning.learning,
        )

    def translation(self, testset: str) -> Path:
        if self.record.translations is not None:
            if testset not in self.record.translations.get(self.plan.name, {}):
                raise Unavailable(NOT_SUPPLIED)
            return self.record.translations[self.plan.name][testset]
        if self.record.tm is None:
            raise Unavailable(NOT_APPLICABLE)
        if (
            output := self.plan.path(self.layout.translation, system=self.name, testset=testset)
        ) in self.plan.graph.jobs:
            return output
        whole = jobs.DecodeJob(
            output=output,
            testset=self.plan.testset(testset),
            models=self.models(),
            scales=self.scales(),
            rerank_pronouns=self.record.rerank_pronouns,
            decoding=self.config.decoding,
        )
        if (count := self.plan.task.testsets[testset].shards) == 1:
            return self.plan.add_with_summary(whole)
        shards = self.plan.shards(whole, count, self.layout.translation_shard, system=self.name, testset=testset)
        return self.plan.add_with_summary(jobs.JoinJob(stage="join_translation", output=output, shards=shards), whole)

    def _comet_files(self, model: str) -> Path:
        output = Path(self.layout.comet_model.format(key=fingerprint(model)))
        return self.plan.graph.add(jobs.FetchCometJob(output=output, model=model))

    def score(self, testset: str, name: str) -> Path:
        self._check_meaning(testset, name)
        kind = METRICS[name].kind
        output = self.plan.path(self.layout.score, system=self.name, testset=testset, metric=name)
        job: jobs.Job
        if output in self.plan.graph.jobs:
            return output
        if kind == "fact":
            job = self._fact(output, testset, name)
        elif kind == "forced":
            # Re-ranking has no score of its own; as in Table 3, the LM judges alone.
            models = self.models().model_copy(update={"tm": None} if self.record.rerank_pronouns else {})
            passages = self.plan.testset(testset)
            job = jobs.ForceJob(output=output, models=models, scales=self.scales(), testset=passages, metric=name)
        else:
            comet = self.config.comet if kind == "comet" else None
            job = jobs.ScoreJob(
                output=output,
                testset=self.plan.testset(testset),
                translation=self.translation(testset),
                metric=name,
                comet=comet,
                comet_files=self._comet_files(comet) if comet else None,
            )
        return self.plan.graph.add(job)

    def _check_meaning(self, testset: str, name: str) -> None:
        task, metric, record = self.plan.task, METRICS[name], self.record
        languages = (task.source_language, task.target_language)
        source = task.testsets.get(testset)
        is_contrapro = metric.test_format == "contrapro" or testset == "pronouns"
        if (
            not metric.applies_to(*languages)
            or (record.rerank_pronouns and languages != ("en", "de"))
            or (is_contrapro and source is None and languages != ("en", "de"))
            or (source is not None and metric.test_format not in (None, source.format))
            or (record.translations is not None and metric.kind in ("forced", "fact"))
            # Equation 2's scores sum to more than one, and a user's rule need not be normalised.
            or (name == "perplexity" and isinstance(record.scales, systems.OnTheFly | systems.Custom))
        ):
            raise Unavailable(NOT_APPLICABLE)
        if metric.kind == "comet" and self.config.comet is None:
            raise Unavailable(METRIC_OFF)

    def _fact(self, output: Path, testset: str, name: str) -> jobs.FactJob:
        method = self.record.scales
        if name == "search_minutes":
            return jobs.FactJob(output=output, summaries=[summary_of(self.translation(testset))], key="minutes")
        self.models()  # a system that cannot be built has no facts either
        tuned = [summary_of(scales)] if isinstance(scales := self.scales(), Path) else []
        if name == "preparation_minutes":
            if _learns_on_synthetic(self.plan, self.record):
                tuned.append(summary_of(self.plan.synthetic("held_out", self.run)))
            return jobs.FactJob(output=output, summaries=tuned, key="minutes")
        has_one_scale = (
            self.record.lm is None
            or isinstance(method, systems.GridSearch)
            or (isinstance(method, systems.Learned) and not method.per_subword)
        )
        if name != "lambda" or not has_one_scale:
            raise Unavailable(NOT_APPLICABLE)
        return jobs.FactJob(output=output, summaries=tuned, key="lm_scale")
