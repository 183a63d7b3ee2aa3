"""The config's keys, types and defaults. `configs/schema.json` is generated from these records."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, cast, get_args

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from docfuse.config.site import Cluster, Resources, Storage
from docfuse.config.translating import Translating, with_presets_task
from docfuse.corpus.cleaning import Cleaning
from docfuse.corpus.planted.generator import Planted
from docfuse.methods.base import REWRITE, Sides
from docfuse.methods.noisy_channel import ChannelTuning
from docfuse.methods.released import ChannelScales, MethodFlags, flags_as_method, with_released_settings
from docfuse.models.contextual import DESIGNS
from docfuse.models.imports import ExistingModel
from docfuse.models.manifest import Estimate, Window
from docfuse.paper.built_in import SYSTEMS
from docfuse.paper.models import MODELS, SECOND_STEPS, ModelRecord
from docfuse.paper.systems import SystemRecord
from docfuse.paper.tables import TableRecord
from docfuse.records import Record
from docfuse.search.settings import TENTHS, BeamSettings, BeamSize, Grid, GridMode, Precision, Scale
from docfuse.sources.records import DataEntry, Download, EvaluationSource, Named, ShardCount, Source, TrainingSource
from docfuse.subwords.learning import VocabularySettings
from docfuse.testsets.passages import Condition
from docfuse.testsets.word_lists import WordLists, load_word_lists
from docfuse.training.recipes import LM_DEFAULTS, SHAPE_KEYS, Fitting, Recipe, Share
from docfuse.tuning.choices import Choice

NAME = r"[A-Za-z0-9][A-Za-z0-9_+-]*"
Name = Annotated[str, Field(pattern=f"^{NAME}$")]
Values = Annotated[list[Scale], Field(min_length=1)]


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
    tm_llm: Recipe = Recipe()
    lm_llm: Recipe = Recipe()
    ilm_llm: Recipe = Recipe()
    """`tm_llm`, `lm_llm` and `ilm_llm` use the large LM's tokenizer, and start from `tm`, `lm` and `ilm`."""
    doc_repair: Recipe = Recipe()
    """Starts from `document_tm`."""
    architectures: Recipe = Recipe(warm_start=True)
    """The second step of training the context-aware architectures. Starts from `tm`, with `warm_start: true`."""

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not all(isinstance(recipe, dict) for recipe in given.values()):
            return given
        tm, lm = given.get("tm", {}), {**LM_DEFAULTS, **given.get("lm", {})}
        smoothing = lm.get("label_smoothing", Recipe().label_smoothing)
        ilm = {**tm, "label_smoothing": smoothing, **given.get("ilm", {})}
        bases = {"lm": lm, "backward": tm, "document_tm": tm, "ilm": ilm, "sentence_lm": ilm}
        bases |= {"tm_llm": tm, "lm_llm": lm, "ilm_llm": ilm, "architectures": {**tm, "warm_start": True}}
        bases["doc_repair"] = {**tm, **given.get("document_tm", {})}
        recipes = {**given, **{name: {**base, **given.get(name, {})} for name, base in bases.items()}}
        for name, recipe in recipes.items():
            if recipe.get("sized"):
                inherited = given.get("lm", {}) if name in ("lm", "lm_llm") else recipe
                recipes[name] = {"kept": sorted({*inherited, *given.get(name, {})}), **recipe}
        return recipes

    @model_validator(mode="after")
    def _warm_starts_fit(self) -> "Recipes":
        for name, recipe in self:
            if name not in ("document_tm", "doc_repair") and recipe.warm_start != (name == "architectures"):
                raise ValueError(f"only `document_tm` and `doc_repair` can set `warm_start`; remove it from `{name}`")
            given = [key for key in SHAPE_KEYS if recipe.warm_start and key in recipe.model_fields_set]
            if other := [key for key in given if getattr(recipe, key) != getattr(self.tm, key)]:
                raise ValueError(f"`{name}` begins with the weights of `tm`, and so has its shape; remove `{other[0]}`")
        return self


class BackTranslation(Record):
    max_sentences: PositiveInt | None = None
    """Back-translate only this many monolingual sentences, from the first on."""
    beam: BeamSize = 4
    precision: Precision | Literal["auto"] = "auto"
    """`auto` is fp16 on a GPU if the model's recipe is, and else fp32. It has the same lineage as `fp32`."""
    shards: ShardCount = 1
    count_copies: bool = True
    """Training on the mixed data is longer in proportion to its size. Whether oversampled copies count in that size."""


class RoundTrip(Record):
    """How DocRepair's drafts are made from back-translated documents."""

    temperature: PositiveFloat = 0.5
    noise: Share = 0.1
    """The share of subwords that are replaced at random."""


class Architectures(Record):
    """How the context-aware architectures are built on the sentence-level TM."""

    documents: Literal["parallel", "back-translated"] | None = None
    """What they learn from. By default the parallel data if it has documents, and else back-translated ones."""
    reach: Annotated[int, Field(gt=0, le=100)] = 6
    """How many earlier sentences the caches hold, and how many `selected_context` chooses from."""
    frozen: bool = True
    """Train only the added parts. `flat` trains the whole model in any case."""


class Ablation(Record):
    testset: Name = "test"
    items: PositiveInt = 1000
    """The size of the seeded sample of its sentences or challenge items."""


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _language(value: Any) -> Any:
    if value is False:
        raise ValueError('YAML reads a bare `no` as false; write "no" or nb')
    return value


Language = Annotated[Name, BeforeValidator(_language)]
Sources = Annotated[list[TrainingSource], BeforeValidator(_listed)]


class Task(Record):
    source_language: Language
    target_language: Language
    planted: Planted | None = None
    """Generate the synthetic corpus, whose files sources can then name."""
    parallel: Sources = []
    parallel_has_documents: bool = True
    """If not, the systems trained on parallel documents are not applicable."""
    mono: Sources = []
    """Documents in the target language. Of a parallel source, only the target side is read."""
    max_mono_sentences: PositiveInt | None = None
    exclude: list[Name] = []
    """Test sets whose text is removed from both training corpora."""
    held_out: NonNegativeInt = 500
    """How many monolingual documents, from the first on, are kept out of training to learn scales on."""
    held_out_every: PositiveInt = 1
    """With N, only every Nth document is held out. The default is 20 if the LM is the only model to train."""
    testsets: dict[Name, EvaluationSource] = {}
    """The paper's tables use `valid`, `test`, `pronouns` and `professions`."""
    cleaning: Cleaning = Cleaning()
    vocabulary: VocabularySettings = VocabularySettings()
    context: PositiveInt = 2
    """How many earlier sentences the document-level models read."""
    recipes: Recipes = Field(default_factory=lambda: Recipes.model_validate({}))
    shard_examples: PositiveInt = 10_000_000
    """Training holds the index of about this many examples in memory at a time."""
    back_translation: BackTranslation = BackTranslation()
    models: dict[Name, ExistingModel] = {}
    """Existing models, in place of the models of those names or beside them. Tables 5, 6 and 8 need one named `llm`."""
    ilm_fallback: Estimate = "no-context"
    """What stands for the internal LM when there is no parallel data to train one on."""
    word_lists: Path | None = None
    """A file whose sections replace the language pair's own."""
    windows: dict[Name, Window] = {}
    """More document TMs, by name, with other context than `context` sentences on both sides."""
    round_trip: RoundTrip = RoundTrip()
    architectures: Architectures = Architectures()

    @model_validator(mode="before")
    @classmethod
    def _size_the_lm(cls, given: Any) -> Any:
        """Size the LM to its corpus by default in a task without parallel data, which cannot be the paper's."""
        if not isinstance(given, dict) or given.get("parallel") or not isinstance(given.get("recipes", {}), dict):
            return given
        recipes = given.get("recipes", {})
        if not isinstance(lm := recipes.get("lm", {}), dict) or "lm" in (given.get("models") or ()):
            return given
        spread = {} if "held_out" in given else {"held_out_every": 20}
        return {**spread, **given, "recipes": {**recipes, "lm": {"sized": True, **lm}}}

    @cached_property
    def records(self) -> dict[str, ModelRecord]:
        """The models that the task can train, by name."""
        second_steps = {name: self._second_step(record) for name, record in SECOND_STEPS.items()}
        windows = {name: replace(MODELS["tm_doc"], window=window) for name, window in self.windows.items()}
        return MODELS | second_steps | windows

    def _second_step(self, record: ModelRecord) -> ModelRecord:
        """The record of an architecture or its control, with this task's text and amount of context."""
        usual = "parallel" if self.parallel_has_documents else "back-translated"
        text = "parallel" if (self.architectures.documents or usual) == "parallel" else "pseudo_documents"
        if record.design is None:
            return replace(record, sentences=(text,))
        design = DESIGNS[record.design]
        count = self.architectures.reach if design.looks_far else self.context
        window = None if design.reads == "nothing" else Window(source=count, target=count * (design.reads == "both"))
        return replace(record, documents=(text,), window=window)

    @cached_property
    def words(self) -> WordLists:
        return load_word_lists((self.source_language, self.target_language), self.word_lists)

    @property
    def lacks_ilm(self) -> bool:
        return not self.parallel and "ilm" not in self.models

    def languages(self, sides: Sides) -> tuple[str | None, str]:
        """What a model of those corpus columns reads (None for an LM) and writes."""
        pair = (self.target_language if sides == REWRITE else self.source_language, self.target_language)
        return pair[sides[0]] if len(sides) == 2 else None, pair[sides[-1]]

    def sources(self) -> Iterator[tuple[str, Source]]:
        """Every source of the task, each with its key in the config."""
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
    """The seed of the order in which racing reads the documents."""
    grid: Grid = Grid()
    restricted_grid: Values = TENTHS
    documents: PositiveInt | None = None
    """Search grids on a seeded sample of this many validation documents."""
    beam: BeamSize | None = None
    """The beam size of grid searches; by default that of `decoding`."""
    shards: ShardCount = 1
    """How many jobs share each round of a grid of more than 11 points."""
    on_the_fly: Values = TENTHS
    on_the_fly_unrestricted: Grid = Grid()
    learning: Fitting = Fitting()
    merging_module: Fitting = Fitting(learning_rate=0.001)
    merging_documents: PositiveInt = 500
    """How many parallel documents the merging module learns on."""
    mini_self_attention: Fitting = Fitting(updates=10_000, learning_rate=0.001)
    noisy_channel: ChannelTuning = ChannelTuning()


def _differ(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("a seed is listed twice")
    return seeds


SeedList = Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(min_length=1), AfterValidator(_differ)]


class Seeds(Record):
    """A system runs once for each combination of the seeds of its models."""

    tm: SeedList = [1]
    lm: SeedList = [1]
    ilm: SeedList = [1]
    backward: SeedList = [1]


class OwnSystem(MethodFlags, SystemRecord):
    """A system as a config may write it: with a `method`, or with one of the keys that stand for a method."""

    scales: Annotated[Choice | ChannelScales, Field(discriminator="kind")] | None = None  # type: ignore[assignment]


_OwnSystem = Annotated[SystemRecord, BeforeValidator(flags_as_method, json_schema_input_type=OwnSystem)]


class Config(Record):
    experiment: Name
    """Results go to `results/<experiment>/`."""
    tasks: Annotated[list[Name], BeforeValidator(_listed)] = Field(min_length=1)
    """The tasks to run; the first also gets the tables of analyses."""
    task_settings: dict[Name, Task]
    data: dict[Name, DataEntry] = {}
    """Files that sources name, each with its URL or a local copy."""
    mirror: Path | None = None
    """A folder to search before any download; by default DOCFUSE_MIRROR."""
    decoding: BeamSettings = BeamSettings()
    tuning: Tuning = Tuning()
    seeds: Seeds = Seeds()
    ablation: Ablation = Ablation()
    """What `context_ablation` runs on."""
    comet: str | None = None
    """COMET's model, as a name or a checkpoint file; null turns the metric off."""
    systems: list[str] | None = None
    """Show, and so build, only these systems."""
    own_systems: dict[Name, _OwnSystem] = {}
    own_tables: dict[Name, TableRecord] = {}
    report: list[str] | None = None
    """The tables and figures of the report, which is the default target; by default the paper's and your own."""
    translate: Translating | None = None
    """The documents that the target `translate` translates."""
    resources: Resources = Resources()
    cluster: Cluster = Cluster()
    storage: Storage = Storage()

    @model_validator(mode="before")
    @classmethod
    def _take_the_presets_task(cls, given: Any) -> Any:
        return with_presets_task(given)

    @property
    def all_tasks(self) -> list[str]:
        """Those of `tasks`, and any other that a column of the config's own tables names."""
        named = (column.task for table in self.own_tables.values() for column in table.columns)
        return list(dict.fromkeys([*self.tasks, *filter(None, named)]))

    @cached_property
    def all_systems(self) -> dict[str, SystemRecord]:
        """The built-in systems and the config's own, each with the method that it runs under this config."""
        systems, first = SYSTEMS | self.own_systems, self.task_settings.get(self.tasks[0])
        for name, system in systems.items():
            model = first.records.get(system.tm or "") if first and name not in self.own_systems else None
            if model and system.tm in SECOND_STEPS and model.uses_back_translation:
                mono = "doc" if model.documents else "sent"
                system = system.model_copy(update={"parallel": "sent", "mono": mono})
            search = self.decoding if system.scales else BeamSettings()
            method = with_released_settings(system.method, search, self.tuning.noisy_channel)
            systems[name] = system.model_copy(update={"method": method})
        return systems

    def testset(self, task: str, name: str) -> EvaluationSource | None:
        """The source of a task's test set. `ted_test` is the set `test` of the task `ted`, if the languages agree.

        `test+shuffled` and its like are made from the source of `test`.
        """
        own = self.task_settings[task]
        name = self.ablated(task, name)[0]
        for other_name, other in self.task_settings.items():
            same = (other.source_language, other.target_language) == (own.source_language, own.target_language)
            if name not in own.testsets and same and not other.planted and name.startswith(f"{other_name}_"):
                return other.testsets.get(name.removeprefix(f"{other_name}_"))
        return own.testsets.get(name)

    def ablated(self, task: str, name: str) -> tuple[str, Condition | None]:
        """Split a name such as `test+shuffled` into its test set and its context condition, if it has one."""
        base, _, condition = name.rpartition("+")
        is_derived = base and condition in get_args(Condition) and name not in self.task_settings[task].testsets
        return (base, cast(Condition, condition)) if is_derived else (name, None)

    def login_variables(self) -> list[str]:
        sources = (source for task in self.task_settings.values() for _, source in task.sources())
        files = [*self.data.values(), *(file for source in sources for file in source.files.values())]
        return [name for file in files if isinstance(file, DataEntry | Download) for name in file.login_variables]
