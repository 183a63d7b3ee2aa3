"""What the steps need to know about one task, or one of its systems, while they plan its jobs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from docfuse.corpus.shards import Shard
from docfuse.models.imports import HuggingFaceModel
from docfuse.paper.systems import SystemRecord
from docfuse.search.settings import BeamSettings
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.job import Job

if TYPE_CHECKING:
    from docfuse.config.schema import Config

Seeds = Mapping[str, int]
"""One seed for each role: tm, lm, ilm and backward."""


class TaskPlan:
    """A step's `plan_...` function takes this, registers its job and those that it needs, and returns the output."""

    def __init__(self, config: "Config", name: str, graph: Graph) -> None:
        self.config, self.name, self.layout, self.graph = config, name, graph.layout, graph
        self.task = config.task_settings[name]
        self.languages = (self.task.source_language, self.task.target_language)

    def path(self, pattern: str, **names: str) -> Path:
        return Path(pattern.format(task=self.name, **names))

    def add_with_summary(self, job: Job, same_as: Job | None = None) -> Path:
        return self.graph.add(job, [job.output, summary_of(job.output)], same_as)

    def add_shards(self, whole: Job, count: int, pattern: str, **names: str) -> list[Path]:
        """Register `count` copies of a job that has a `shard`, each of which takes some of the documents."""
        parts = ({"output": self.path(pattern, shard=str(part), **names), "shard": part} for part in Shard.all(count))
        return [self.add_with_summary(whole.model_copy(update=part)) for part in parts]

    def seeded(self, name: str, roles: Iterable[str], seeds: Seeds) -> str:
        """The name with a suffix for each role that is not at its first seed. So adding a seed renames nothing."""
        later = [role for role in sorted(roles) if seeds[role] != getattr(self.config.seeds, role)[0]]
        return name + "".join(f".{role}{seeds[role]}" for role in later)

    def roles(self, model: str | None) -> set[str]:
        """The roles whose seeds a model depends on."""
        if model not in self.task.records or model in self.task.models:
            return set()
        record = self.task.records[model]
        backward = self.roles("backward") if record.uses_back_translation else set()
        return {record.role} | backward | self.roles(record.parent)

    def model(self, name: str, seeds: Seeds) -> Path:
        """The folder of a model, whether it exists already or must be trained."""
        from docfuse.workflow.steps.train import plan_model  # training needs back-translation, which needs a model

        return plan_model(self, name, seeds)

    def is_from_hugging_face(self, name: str | None) -> bool:
        return isinstance(self.task.models.get(name or ""), HuggingFaceModel)


class SystemPlan:
    """One system at one choice of seeds."""

    def __init__(self, plan: TaskPlan, name: str, record: SystemRecord, seeds: Seeds) -> None:
        self.plan, self.name, self.record, self.seeds = plan, name, record, seeds
        self.config, self.layout, self.graph = plan.config, plan.layout, plan.graph

    def path(self, pattern: str, **names: str) -> Path:
        return self.plan.path(pattern, system=self.name, **names)

    def decoding(self, beam: int | None = None) -> BeamSettings:
        """The settings of its search. The system's own beam size counts first, and then `beam`."""
        usual = self.record.method.search_settings(self.config.decoding)
        context = usual.context.model_copy(update=self.record.context.model_dump(exclude_defaults=True))
        return usual.model_copy(update={"beam": self.record.beam or beam or usual.beam, "context": context})
