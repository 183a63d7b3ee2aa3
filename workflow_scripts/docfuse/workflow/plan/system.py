"""What the steps need to know about one system while they plan its jobs."""

from pathlib import Path

from docfuse.paper.systems import SystemRecord
from docfuse.search.settings import BeamSettings
from docfuse.workflow.plan.task import Seeds, TaskPlan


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
