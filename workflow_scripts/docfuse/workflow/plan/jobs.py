"""What a rule hands to its stage: only what changes the result. Every path in a job but `output` is an input.

A stage's `version` is raised when its results change, which reruns it.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal

from docfuse.corpus.cleaning import Cleaning
from docfuse.corpus.mixing import Shape
from docfuse.corpus.planted.generator import Planted
from docfuse.corpus.shards import Shard
from docfuse.models.imports import FairseqModel, HuggingFaceModel
from docfuse.models.manifest import Estimate, Window
from docfuse.paper.systems import Custom
from docfuse.records import Grown, Record
from docfuse.reporting.cells import Cell
from docfuse.search.settings import (
    RACING_ROUNDS,
    BeamSettings,
    ChannelWeights,
    Context,
    GridMode,
    LearnedScales,
    MergingScales,
    Point,
    Scales,
    races,
)
from docfuse.sources.records import Download, EvaluationSource, TrainingSource
from docfuse.subwords.learning import VocabularySettings
from docfuse.testsets.passages import Condition
from docfuse.training.recipes import Fitting, Recipe
from docfuse.workflow.layout import summary_of


class Job(Record):
    stage: str
    """The module in `docfuse.workflow.steps` that runs it."""
    version: int = 1
    output: Path
    lineage: str = ""
    """A fingerprint of every setting that leads to it; the graph fills in this and the next."""
    stamp: str = ""
    """Where it notes that it has finished."""

    incidental: ClassVar[tuple[str, ...]] = ()
    """Fields that change no result."""
    is_check: ClassVar[bool] = False
    """It runs whenever it is asked for."""

    def inputs(self) -> list[Path]:
        return list(dict.fromkeys(_paths([value for name, value in self if name != "output"])))


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Record | dict):
        yield from _paths(list(dict(value).values()))
    elif isinstance(value, list) and value and not isinstance(value[0], tuple):  # a grid's points are many
        for item in value:
            yield from _paths(item)


class DownloadJob(Job):
    stage: str = "download"
    download: Download
    entry: str | None = None
    """Its name in the config's `data`."""

    incidental = ("download", "entry")  # the output's path names the content


class FetchCometJob(Job):
    stage: str = "fetch_comet"
    model: str


class ImportJob(Job):
    stage: str = "import_model"
    model: HuggingFaceModel | FairseqModel
    languages: tuple[str, str]
    translates: bool | None = None
    """What its place needs, if that is known."""

    def inputs(self) -> list[Path]:
        name = self.model.huggingface if isinstance(self.model, HuggingFaceModel) else None
        return [Path(name)] if name and Path(name).is_dir() else super().inputs()


class CheckJob(Job):
    stage: str = "check"
    gpu: bool

    is_check = True


class PreflightJob(Job):
    stage: str = "preflight"
    config: str
    corpora: list[Path]
    testsets: list[Path]
    models: list[Path]
    environments: dict[str, Path]
    gpus: dict[str, Path]
    missing: list[str]

    is_check = True


class GenerateJob(Job):
    stage: str = "generate"
    sizes: Planted


class CorpusJob(Job, Grown):
    stage: str = "corpus"
    sources: list[TrainingSource]
    languages: tuple[str, str]
    sides: int
    """To keep: source and target, or the target alone."""
    cleaning: Cleaning
    exclude: list[Path] = []
    """Test sets whose text is removed."""
    max_sentences: int | None = None
    selection: tuple[int, int | None] = (0, None)
    """The range of cleaned documents to keep."""
    every: int = 1
    """Only every so-manyth document counts in that range; the others go with what lies beyond it."""

    unsaid_if_default = ("every",)


class TestsetJob(Job):
    stage: str = "testset"
    source: EvaluationSource
    languages: tuple[str, str] = ("en", "de")


class AblationJob(Job):
    stage: str = "ablation"
    testset: Path
    condition: Condition
    items: int
    context: int


class OverlapJob(Job):
    stage: str = "overlap"
    testset: Path
    corpus: Path


class VocabularyJob(Job):
    stage: str = "vocabulary"
    corpus: Path
    settings: VocabularySettings


class BackTranslateJob(Job):
    stage: str = "back_translate"
    model: Path
    corpus: Path
    max_sentences: int | None
    shard: Shard = Shard()
    decoding: BeamSettings


class RoundTripJob(Job):
    stage: str = "round_trip"
    model: Path
    corpus: Path
    temperature: float
    noise: float
    shard: Shard = Shard()


class JoinJob(Job):
    stage: str = "join"
    shards: list[Path]

    def inputs(self) -> list[Path]:
        return [path for shard in self.shards for path in (shard, summary_of(shard))]


class MixJob(Job):
    stage: str = "mix"
    authentic: Path
    authentic_as: Shape
    synthetic: Path
    synthetic_as: Shape
    seed: int = 1


class BinariseJob(Job, Grown):
    stage: str = "binarise"
    vocabulary: Path
    documents: list[Path]
    sentences: list[Path]
    no_larger_than: Path | None
    valid: Path
    sides: tuple[int, ...]
    context: int
    max_positions: int
    shard_examples: int
    window: Window | None = None

    unsaid_if_default = ("window",)


class TrainJob(Job, Grown):
    stage: str = "train"
    data: Path
    vocabulary: Path
    recipe: Recipe
    recipe_is_for: Path | None
    """A corpus's summary: training is lengthened by how many times larger the data is (section 6.2)."""
    seed: int
    source_language: str | None
    target_language: str
    context: int
    checkpoints: str
    trained: str
    """Where finished models are also kept. Neither folder is an output, so that Snakemake never deletes them."""
    window: Window | None = None

    unsaid_if_default = ("window",)


class MiniAttentionJob(Job):
    stage: str = "mini_attention"
    tm: Path
    corpus: Path
    valid: Path
    fitting: Fitting
    label_smoothing: float
    seed: int


class Models(Record):
    tm: Path | None
    lm: Literal["cache"] | Path | None = None
    ilm: Estimate | Path | None = None


class GridPlan(Grown):
    candidates: list[Point] | Custom
    valid: Path
    documents: int | None
    decoding: BeamSettings
    mode: GridMode = "exact"
    seed: int = 1

    metric: Literal["bleu", "contrastive_acc"] = "bleu"

    unsaid_if_default = ("mode", "seed", "metric")

    @property
    def rounds(self) -> int:
        return len(RACING_ROUNDS) if self.metric == "bleu" and races(self.mode, self.points) else 1

    @property
    def points(self) -> int:
        rule = self.candidates
        return math.prod(map(len, rule.parameters.values())) if isinstance(rule, Custom) else len(rule)


class GridShardJob(Job):
    stage: str = "grid"
    version: int = 2
    models: Models
    grid: GridPlan
    round: int
    shard: Shard
    shards: list[Path]
    """Those of the earlier rounds."""
    journals: str


class LearningPlan(Record):
    scales: LearnedScales | MergingScales
    data: Path
    """A corpus or a test set."""
    documents: int | None = None
    fitting: Fitting
    seed: int = 1


class Channel(Record):
    """Noisy-channel re-ranking. The TM's beam is the number of candidates."""

    backward: Path
    paths: int


class ChannelPlan(Channel):
    weights: list[ChannelWeights]
    valid: Path
    documents: int | None
    decoding: BeamSettings


class TuneJob(Job):
    stage: str = "tune"
    models: Models
    method: GridPlan | LearningPlan | ChannelPlan
    shards: list[Path] = []
    """The grid, if other jobs have decoded it."""
    journals: str = ""
    """Where a grid search notes its progress. It is no output, so that Snakemake never deletes it."""

    incidental = ("journals",)


class SystemJob(Job, Grown):
    models: Models
    scales: Scales | Path | None
    testset: Path
    repair: Path | None = None
    """DocRepair's model."""


class DecodeJob(SystemJob):
    stage: str = "decode"
    rerank_pronouns: bool
    decoding: BeamSettings
    shard: Shard = Shard()
    channel: Channel | None = None
    """With it, `scales` is the folder of its weights."""
    languages: tuple[str, str] = ("en", "de")
    word_lists: Path | None = None
    """These two for re-ranking pronouns."""

    unsaid_if_default = ("repair", "channel", "languages", "word_lists")


class ExamplesJob(SystemJob):
    stage: str = "examples"
    translation: Path
    baseline: Path
    decoding: BeamSettings


class AlignJob(Job):
    stage: str = "align"
    testset: Path
    corpus: Path | None
    translation: Path | None = None
    reference_links: Path | None = None
    """Without these two, it aligns the reference."""


class ForceJob(SystemJob):
    stage: str = "force"
    metric: str
    context_from: Path | None = None
    """A TM that translates the source context, for a set that has no other (the paper's footnote 7)."""

    context: Context = Context()

    unsaid_if_default = ("repair", "context_from", "context")


class ScoreJob(Job, Grown):
    stage: str = "score"
    testset: Path
    translation: Path
    metric: str
    comet: str | None = None
    comet_files: Path | None = None
    languages: tuple[str, str] = ("en", "de")
    word_lists: Path | None = None
    hypothesis_links: Path | None = None
    reference_links: Path | None = None

    unsaid_if_default = ("languages", "word_lists", "hypothesis_links", "reference_links")


class FactJob(Job):
    stage: str = "fact"
    summaries: list[Path]
    key: str
    """The fact is the sum of this entry over the summaries."""


class CostJob(Job):
    stage: str = "cost"
    results: list[Path]
    stamps: list[str]
    """Of the jobs that made them, and that the baseline does without."""


class TableJob(Job):
    stage: str = "table"
    title: str
    rows: list[list[Cell]]
    notes: list[str]
    overlaps: list[tuple[str, str, str]] = []
    overlap_counts: list[Path] = []
    """For each task, test set and corpus, the sentences that they share."""


class FigureJob(Job):
    stage: str = "figure"
    task: str
    synthetic: bool
    scales: Path | None = None
    vocabulary: Path | None = None
    text: Path | None = None
    """What the scales were learned on."""
    missing: str = ""


class ReportJob(Job):
    stage: str = "report"
    config: str
    results: list[Path]
    """What it waits for. It shows whatever is finished."""


class InterimReportJob(ReportJob):
    is_check = True
