"""Planning one task's systems: their models, scales and translations."""

from itertools import product
from pathlib import Path
from typing import Any, cast, get_args

from docfuse.corpus.shards import Shard
from docfuse.models.manifest import CACHE, Estimate
from docfuse.paper import systems
from docfuse.paper.models import LLM
from docfuse.paper.systems import SYSTEMS, SystemRecord
from docfuse.search.settings import (
    TENTHS,
    BeamSettings,
    ChannelWeights,
    LearnedScales,
    MergingScales,
    OnTheFlyScales,
    Point,
    Scales,
    StaticScales,
    restricted_points,
)
from docfuse.workflow.plan import jobs
from docfuse.workflow.plan.graph import NOT_APPLICABLE, NOT_SUPPLIED, Unavailable
from docfuse.workflow.plan.task import ModelPlan, Run


def runs_of(plan: ModelPlan, system: str) -> list["SystemPlan"]:
    record = {**SYSTEMS, **plan.config.own_systems}[system]
    models = [] if record.translations is not None else [record.tm, record.lm, record.ilm, record.repair]
    if isinstance(record.scales, systems.NoisyChannel):
        models.append(record.scales.backward)
    elif learns_on_synthetic(plan, record):
        models.append("backward")
    elif record.tm is None and record.lm in (LLM, "lm_llm"):
        models.append("tm_llm")  # it translates MT-GenEval's context
    roles = {role for model in models for role in plan.roles(model)}
    seeds = dict(plan.config.seeds)
    # Every combination: adding a seed then only adds runs, and each TM weighs the same in a system and its baseline.
    choices = [values if role in roles else values[:1] for role, values in seeds.items()]
    runs = [dict(zip(seeds, choice, strict=True)) for choice in product(*choices)]
    return [SystemPlan(plan, plan.seeded(system, roles, run), record, run) for run in runs]


def learns_on_synthetic(plan: ModelPlan, record: SystemRecord) -> bool:
    if isinstance(record.scales, systems.Merging):
        return not plan.task.parallel_has_documents
    return isinstance(record.scales, systems.Learned) and record.scales.data == "synthetic"


class SystemPlan:
    """One system at one choice of seeds."""

    def __init__(self, plan: ModelPlan, name: str, record: SystemRecord, run: Run) -> None:
        self.plan, self.name, self.record, self.run = plan, name, record, run
        self.config, self.layout = plan.config, plan.layout

    def models(self) -> jobs.Models:
        def folder(name: str | None) -> Path | None:
            return self.plan.model(name, self.run) if name else None

        tm, lm, ilm = self.record.tm, self.record.lm, self.record.ilm
        if self.plan.crosses_vocabularies(tm, lm):
            ilm = "no-context" if ilm == "ilm" else ilm
            if ilm not in (None, "no-context") or not isinstance(
                self.record.scales, systems.GridSearch | systems.NoisyChannel | StaticScales | None
            ):
                raise Unavailable(NOT_APPLICABLE)
        elif ilm == "ilm" and self.plan.task.lacks_ilm:
            ilm = self.plan.task.ilm_fallback
        estimate = cast(Estimate, ilm) if ilm in get_args(Estimate) else folder(ilm)
        is_cache = lm == CACHE and lm not in self.plan.task.models
        return jobs.Models(tm=folder(tm), lm=CACHE if is_cache else folder(lm), ilm=estimate)

    def repair(self) -> Path | None:
        return self.plan.model(self.record.repair, self.run) if self.record.repair else None

    def channel(self) -> jobs.Channel | None:
        if not isinstance(method := self.record.scales, systems.NoisyChannel):
            return None
        backward = self.plan.model(method.backward, self.run)
        return jobs.Channel(backward=backward, paths=self.config.tuning.noisy_channel.paths)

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
        plan = self._weighing(channel) if (channel := self.channel()) else fit()
        whole = jobs.TuneJob(output=output, models=self.models(), method=plan, journals=self._journals("whole"))
        return self.plan.add_with_summary(whole.model_copy(update={"shards": self._grid_shards(whole)}), same_as=whole)

    def _grid_shards(self, whole: jobs.TuneJob) -> list[Path]:
        grid, count = whole.method, self.config.tuning.shards
        if not isinstance(grid, jobs.GridPlan) or grid.metric != "bleu" or count == 1 or grid.points <= len(TENTHS):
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
        method, tuning = self.record.scales, self.config.tuning
        has_lm, has_ilm = self.record.lm is not None, self.record.ilm is not None
        candidates: list[Point] | systems.Custom
        if isinstance(method, systems.Custom):
            candidates = method
        elif isinstance(method, systems.GridSearch) and method.points:
            candidates = method.points
        elif isinstance(method, systems.GridSearch) and method.restricted and has_lm:
            candidates = restricted_points(tuning.restricted_grid, has_ilm)
        else:
            candidates = tuning.grid.points(has_lm, has_ilm)
        goal = method if isinstance(method, systems.GridSearch) else systems.GridSearch()
        plan = jobs.GridPlan(
            candidates=candidates,
            valid=self.plan.testset(goal.testset),
            metric=goal.metric,
            documents=tuning.documents if goal.testset == "valid" else None,
            decoding=self.decoding(tuning.beam),
            mode=tuning.mode,
            seed=tuning.seed,
        )
        return plan if plan.rounds > 1 else plan.model_copy(update={"mode": "exact", "seed": 1})  # they change nothing

    def _weighing(self, channel: jobs.Channel) -> jobs.ChannelPlan:
        tuning, names = self.config.tuning, list(ChannelWeights.model_fields)
        values = product(*(getattr(tuning.noisy_channel, name) for name in names))
        return jobs.ChannelPlan(
            weights=[ChannelWeights(**dict(zip(names, each, strict=True))) for each in values],
            valid=self.plan.testset("valid"),
            documents=tuning.documents,
            decoding=self.decoding(),
            **dict(channel),
        )

    def decoding(self, beam: int | None = None) -> BeamSettings:
        usual, record = self.config.decoding, self.record
        beam = self.config.tuning.noisy_channel.candidates if isinstance(record.scales, systems.NoisyChannel) else beam
        context = usual.context.model_copy(update=record.context.model_dump(exclude_defaults=True))
        rerank = record.rerank or (usual.rerank and record.scales is not None and not record.rerank_pronouns)
        return usual.model_copy(
            update={"beam": record.beam or beam or usual.beam, "rerank": rerank, "context": context}
        )

    def _learning(self) -> jobs.LearningPlan:
        method, tuning = self.record.scales, self.config.tuning
        if not isinstance(method, systems.Learned):
            synthetic = learns_on_synthetic(self.plan, self.record)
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

    def word_lists(self) -> dict[str, Any]:
        """For a job that reads them."""
        return {"languages": self.plan.languages, "word_lists": self.plan.task.word_lists}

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
            decoding=self.decoding(),
            repair=self.repair(),
            channel=self.channel(),
            **(self.word_lists() if self.record.rerank_pronouns else {}),
        )
        source = self.config.testset(self.plan.name, testset)
        if (count := source.shards if source and not self.config.ablated(self.plan.name, testset)[1] else 1) == 1:
            return self.plan.add_with_summary(whole)
        shards = self.plan.shards(whole, count, self.layout.translation_shard, system=self.name, testset=testset)
        return self.plan.add_with_summary(jobs.JoinJob(stage="join_translation", output=output, shards=shards), whole)
