"""The config's keys, types and defaults. `configs/schema.json` is generated from these records."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator, model_validator

from docfuse.corpus.cleaning import Cleaning
from docfuse.corpus.planted.generator import Planted
from docfuse.corpus.sources import DataEntry, Download, EvaluationSource, Named, Source, TrainingSource
from docfuse.experiment.recipes import Fitting, Recipe
from docfuse.experiment.site import Cluster, Resources, Storage
from docfuse.experiment.systems import SystemRecord
from docfuse.experiment.tables import TableRecord
from docfuse.records import Record
from docfuse.search.settings import TENTHS, BeamSettings, Grid, GridMode, Precision
from docfuse.subwords.learning import VocabularySettings

NAME = r"[A-Za-z0-9][A-Za-z0-9_+-]*"
Name = Annotated[str, Field(pattern=f"^{NAME}$")]
SeedList = Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(min_length=1)]
Values = Annotated[list[NonNegativeFloat], Field(min_length=1)]


class Recipes(Record):
    """Each recipe after the first two starts from one of them, and names only what differs."""

    tm: Recipe = Recipe()
    lm: Recipe = Recipe()
    """Its defaults differ from a TM's in `pre_norm: true` and `batch: 90000`."""
    backward: Recipe = Recipe()
    """Starts from `tm`."""
    document_tm: Recipe = Recipe()
    """Starts from `tm`."""
    ilm: Recipe = Recipe()
    """Starts from `tm`, with the label smoothing of `lm`."""
    sentence_lm: Recipe = Recipe()
    """Table 9's LMs; starts from `ilm`."""

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not all(isinstance(recipe, dict) for recipe in given.values()):
            return given
        tm, lm = given.get("tm", {}), {"pre_norm": True, "batch": 90_000, **given.get("lm", {})}
        smoothing = lm.get("label_smoothing", Recipe().label_smoothing)
        ilm = {**tm, "label_smoothing": smoothing, **given.get("ilm", {})}
        bases = {"lm": lm, "backward": tm, "document_tm": tm, "ilm": ilm, "sentence_lm": ilm}
        return {**given, **{name: {**base, **given.get(name, {})} for name, base in bases.items()}}


class BackTranslation(Record):
    max_sentences: PositiveInt | None = None
    """Back-translate only the first so many monolingual sentences."""
    beam: PositiveInt = 4
    precision: Precision = "fp32"
    shards: PositiveInt = 1


class Task(Record):
    source_language: Name
    target_language: Name
    planted: Planted | None = None
    """Generate the synthetic corpus, whose files sources can then name."""
    parallel: list[TrainingSource] = []
    parallel_has_documents: bool = True
    """If not, the systems trained on parallel documents are not applicable."""
    mono: list[TrainingSource] = []
    """Of a parallel source, the target side."""
    max_mono_sentences: PositiveInt | None = None
    exclude: list[Name] = []
    """Test sets whose text is removed from both training corpora."""
    held_out: NonNegativeInt = 500
    """The first so many monolingual documents train no model: scales are learned on them."""
    testsets: dict[Name, EvaluationSource] = {}
    """The paper's tables use `valid`, `test`, `pronouns` and `professions`."""
    cleaning: Cleaning = Cleaning()
    vocabulary: VocabularySettings = VocabularySettings()
    context: PositiveInt = 2
    """How many earlier sentences the document-level models read."""
    recipes: Recipes = Field(default_factory=lambda: Recipes.model_validate({}))
    shard_examples: PositiveInt = 10_000_000
    """Training holds the index of about so many examples at a time."""
    back_translation: BackTranslation = BackTranslation()
    models: dict[Name, Path] = {}
    """Existing model folders, in place of the models of those names or beside them."""

    def languages(self, sides: tuple[int, ...]) -> tuple[str | None, str]:
        """What a model of those corpus columns reads (None for an LM) and writes."""
        pair = (self.source_language, self.target_language)
        return pair[sides[0]] if len(sides) == 2 else None, pair[sides[-1]]

    def sources(self) -> Iterator[tuple[str, Source]]:
        """Each with its key."""
        yield from ((f"parallel.{index}", source) for index, source in enumerate(self.parallel))
        yield from ((f"mono.{index}", source) for index, source in enumerate(self.mono))
        yield from ((f"testsets.{name}", source) for name, source in self.testsets.items())

    def data_entries(self) -> list[str]:
        files = (file for _, source in self.sources() for file in source.files.values())
        return list(dict.fromkeys(file.data for file in files if isinstance(file, Named)))


class Tuning(Record):
    mode: GridMode = "exact"
    """`exact` scores every point on every sentence; `racing` drops points on growing samples of them."""
    seed: NonNegativeInt = 1
    """Of racing's order of the documents."""
    grid: Grid = Grid()
    restricted_grid: Values = TENTHS
    documents: PositiveInt | None = None
    """Search grids on a seeded sample of so many validation documents."""
    beam: PositiveInt | None = None
    """By default that of `decoding`."""
    shards: PositiveInt = 1
    """Jobs for each round of a grid of more than 11 points."""
    on_the_fly: Values = TENTHS
    on_the_fly_unrestricted: Grid = Grid()
    learning: Fitting = Fitting()
    merging_module: Fitting = Fitting(learning_rate=0.001)
    merging_documents: PositiveInt = 500
    """The sample of parallel documents that the merging module learns on."""
    mini_self_attention: Fitting = Fitting(updates=10_000, learning_rate=0.001)


class Seeds(Record):
    """A system runs once for each combination of the seeds of its models."""

    tm: SeedList = [1]
    lm: SeedList = [1]
    ilm: SeedList = [1]
    backward: SeedList = [1]

    @field_validator("*")
    @classmethod
    def _differ(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is listed twice")
        return seeds


class Config(Record):
    experiment: Name
    """Results go to `results/<experiment>/`."""
    tasks: list[Name] = Field(min_length=1)
    """The tasks to run; the first also gets the tables of analyses."""
    task_settings: dict[Name, Task]
    data: dict[Name, DataEntry] = {}
    """Files that sources name, each with its URL or a local copy."""
    mirror: Path | None = None
    """A folder to search before any download; by default DOCFUSE_MIRROR."""
    decoding: BeamSettings = BeamSettings()
    tuning: Tuning = Tuning()
    seeds: Seeds = Seeds()
    comet: str | None = None
    """COMET's model, as a name or a checkpoint file; null turns the metric off."""
    systems: list[str] | None = None
    """Show, and so build, only these systems."""
    own_systems: dict[Name, SystemRecord] = {}
    own_tables: dict[Name, TableRecord] = {}
    report: list[str] | None = None
    """The tables and figures of the report, which is the default target; by default all."""
    resources: Resources = Resources()
    cluster: Cluster = Cluster()
    storage: Storage = Storage()

    def login_variables(self) -> list[str]:
        sources = (source for task in self.task_settings.values() for _, source in task.sources())
        files = [*self.data.values(), *(file for source in sources for file in source.files.values())]
        return [name for file in files if isinstance(file, DataEntry | Download) for name in file.login_variables]
