"""What the steps need to know about one task while they plan its jobs."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from docfuse.config.schema import Config
from docfuse.corpus.shards import Shard
from docfuse.methods.base import BACKWARD, FORWARD, TARGET
from docfuse.models.imports import HuggingFaceModel
from docfuse.paper.models import MODELS, ModelRecord
from docfuse.workflow.layout import summary_of
from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.job import Job
from docfuse.workflow.steps.import_model import plan_import
from docfuse.workflow.steps.mini_attention import plan_mini_attention
from docfuse.workflow.steps.train import plan_training
from docfuse.workflow.steps.vocabulary import plan_vocabulary

Seeds = Mapping[str, int]
"""One seed for each role: tm, lm, ilm and backward."""


class TaskPlan:
    """A step's `plan_...` function takes this, registers its job and those that it needs, and returns the output."""

    def __init__(self, config: Config, name: str, graph: Graph) -> None:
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
        if name in self.task.models or not (record := self.task.records.get(name)):
            return plan_import(self, name)
        output = self.path(self.layout.model, model=self.seeded(name, self.roles(name), seeds))
        if output in self.graph.jobs:
            return output
        return (plan_mini_attention if record.parent else plan_training)(self, name, output, seeds)

    def is_from_hugging_face(self, name: str | None) -> bool:
        return isinstance(self.task.models.get(name or ""), HuggingFaceModel)

    def crosses_vocabularies(self, tm: str | None, lm: str | None) -> bool:
        """True if the config shows that the two differ in vocabulary. That of a model folder is not known here."""
        if not (tm and lm and self.is_from_hugging_face(lm)) or isinstance(self.task.models.get(tm), Path):
            return False
        return tm in self.task.models or tm not in MODELS or self.vocabulary(MODELS[tm]) != plan_import(self, lm)

    def vocabulary(self, record: ModelRecord | None = None) -> Path:
        """The folder with a model's vocabulary. If an existing model replaces one of ours, the others take its."""
        if record and record.vocabulary:
            return plan_import(self, record.vocabulary)
        replaced = sorted(name for name in self.task.models.keys() & MODELS if not MODELS[name].vocabulary)
        return plan_import(self, min(replaced, key=self._precedence)) if replaced else plan_vocabulary(self)

    def _precedence(self, name: str) -> tuple[bool, int]:
        """Imported models may differ in their vocabularies. The TM's counts first, and a Hugging Face LM's last."""
        is_imported, sides = not isinstance(self.task.models[name], Path), MODELS[name].sides
        ranks: dict[tuple[int, ...], int] = {FORWARD: -1, BACKWARD: 1} if is_imported else {}
        return self.is_from_hugging_face(name) and sides == TARGET, ranks.get(sides, 0)
