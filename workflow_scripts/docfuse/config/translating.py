"""The config's key `translate`: a folder of the user's documents, and the system that translates it."""

from pathlib import Path
from typing import Any

from pydantic import model_validator

from docfuse.methods.steering import Formality
from docfuse.paper.systems import SystemRecord
from docfuse.records import Record
from docfuse.sources.records import ShardCount
from docfuse.subwords.vocabulary import MANIFEST
from docfuse.translation.presets import PRESETS

PRESET = "preset"
"""The name of the task and of the system that a preset stands for."""


class Translating(Record):
    input: Path
    """A folder of files in the formats of `docfuse translate`."""
    system: str | None = None
    task: str | None = None
    """The task whose models the system uses; by default the first."""
    preset: str | None = None
    """In place of `system`."""
    tm: str | None = None
    """Replaces the preset's TM: a model folder, or a Hugging Face name or folder."""
    shards: ShardCount = 1
    """How many jobs share the files."""
    format: str | None = None
    encoding: str = "utf-8"
    split_sentences: bool = True
    strict: bool = False
    formality: Formality | None = None
    glossary: Path | None = None
    approved: Path | None = None

    @model_validator(mode="after")
    def _names_one_system(self) -> "Translating":
        if (self.system is None) == (self.preset is None):
            raise ValueError("name either a `system` or a `preset`")
        if (self.system and self.tm) or (self.preset and self.task):
            raise ValueError("`tm` goes with a `preset`, and `task` with a `system`")
        if self.preset and self.preset not in PRESETS:
            raise ValueError(f"the presets are {', '.join(PRESETS)}")
        return self

    def preset_task(self) -> dict[str, Any]:
        """The preset's languages and models, as the settings of a task."""
        assert self.preset
        preset, (source, target) = PRESETS[self.preset], self.preset.split("-")
        names = {"tm": self.tm or preset["tm"], "masked_lm": preset["method"]["masked_lm"]}
        models = {
            role: name if Path(name, MANIFEST).exists() else {"huggingface": name} for role, name in names.items()
        }
        return {"source_language": source, "target_language": target, "models": models}

    def record(self, systems: dict[str, SystemRecord]) -> SystemRecord:
        """The system, with the settings here in place of its own."""
        if self.preset:
            preset = PRESETS[self.preset]
            method = preset["method"] | {"masked_lm": "masked_lm"}
            record = SystemRecord.model_validate({"method": method, "formality": "consistent", **preset["search"]})
        else:
            record = systems[str(self.system)]
        own = {name: value for name in ("formality", "glossary", "approved") if (value := getattr(self, name))}
        return record.model_copy(update=own)


def with_presets_task(config: Any) -> Any:
    """Give a config that only translates a folder with a preset the task that every config needs."""
    settings = config.get("translate") if isinstance(config, dict) and "tasks" not in config else None
    if not isinstance(settings, dict) or "preset" not in settings:
        return config
    name = str(settings["preset"])
    source, target = (name if name in PRESETS else next(iter(PRESETS))).split("-")  # `Translating` names the mistake
    return {
        "tasks": [PRESET],
        "task_settings": {PRESET: {"source_language": source, "target_language": target}},
    } | config
