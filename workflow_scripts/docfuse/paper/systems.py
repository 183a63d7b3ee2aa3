"""The record of a system. `systems.yaml` holds the built-in ones, and a config adds more under `own_systems`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from docfuse.methods import AnyMethod, default_method
from docfuse.methods.steering import Formality
from docfuse.models.manifest import CACHE
from docfuse.records import Record
from docfuse.search.settings import BeamSize, Context, Precision
from docfuse.tuning.choices import Choice, weighted_models


class SystemRecord(Record):
    """One row of a table: which models translate, by which method, and how their scales are chosen."""

    label: str = ""
    parallel: str = "sent"
    """How tables describe its parallel data."""
    mono: str = "doc"
    """How tables describe its monolingual data."""
    baseline: str | None = "baseline"
    """The system that it is tested against."""
    method: AnyMethod = default_method(has_scales=False)
    """A name, or `kind` with the method's settings. By default `fusion` if there are `scales`, and else `plain`."""
    tm: str | None = "tm"
    lm: str | None = None
    """A model, or `cache`."""
    ilm: str | None = None
    """A model, `no-context` or `zero`."""
    scales: Annotated[Choice, Field(discriminator="kind")] | None = None
    beam: BeamSize | None = None
    """Replaces the beam sizes of `decoding` and `tuning`."""
    precision: Precision | None = None
    """Replaces the precision of `decoding`."""
    context: Context = Context()
    shuffle_context: bool = False
    """As a control, each test sentence is translated and scored after the context of another one."""
    formality: Formality = "any"
    """`formal` or `informal`; or `consistent`, with which each document keeps its first form of address."""
    glossary: Literal["testset"] | Path | None = None
    """A table of terms and their translations; or `testset`, for the terms that come with each test item."""
    consistent_terms: bool | None = None
    """Whether a noun that a document repeats keeps its first translation. By default it does with a `glossary` file."""
    approved: Path | None = None
    """A TMX file or a table, whose translations are used as they are."""
    translations: dict[str, dict[str, Path]] | None = None
    """Outside translations to score instead, by task and test set: one line for each scored sentence."""

    @model_validator(mode="before")
    @classmethod
    def _choose_method(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("method"):
            return given
        return given | {"method": default_method(has_scales=bool(given.get("scales")))}

    @model_validator(mode="before")
    @classmethod
    def _describe_outside_data(cls, given: Any) -> Any:
        """Only the user knows what outside translations were trained on."""
        is_outside = isinstance(given, dict) and given.get("translations") is not None
        return {"parallel": "-", "mono": "-", **given} if is_outside else given

    @model_validator(mode="after")
    def _is_coherent(self) -> "SystemRecord":
        parts = {name for name in ("tm", "lm", "ilm", "scales") if getattr(self, name)}
        if self.translations is not None:
            if parts - {"tm"} or "lm" in self.method.needs:
                raise ValueError("a system with `translations` takes no models or scales")
            return self
        self.method.check(parts | ({"context.strategy"} if self.context.strategy else set()))
        if missing := weighted_models(self.scales) - parts:
            raise ValueError(f"its `scales` weight a model that is missing; name an `{max(missing)}`")
        if self.ilm and (not self.lm or (self.tm and not self.scales)):
            raise ValueError("an `ilm` is subtracted in fusion, so name an `lm` and give `scales`")
        if self.lm == CACHE and self.ilm in (None, "no-context"):
            raise ValueError("the cache LM builds on an `ilm`: `zero`, or a model")
        return self

    def model_names(self) -> list[str]:
        """Every model that the system runs, and any estimate that stands in for one."""
        names = (self.tm, self.lm, self.ilm, *self.method.helper_names().values())
        return [name for name in names if name and self.translations is None]

    @property
    def is_steered(self) -> bool:
        return self.formality != "any" or any((self.glossary, self.consistent_terms, self.approved))

    def steering(self) -> dict[str, Any]:
        """Its settings that steer translations, as fields of a `Setup`."""
        glossary = self.glossary if isinstance(self.glossary, Path) else None
        is_consistent = bool(glossary) if self.consistent_terms is None else self.consistent_terms
        files = {"glossary": glossary, "approved": self.approved}
        return {"formality": self.formality, "consistent_terms": is_consistent, **files}
