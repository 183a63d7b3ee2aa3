"""What a rule hands to its stage: only what changes the result. Every path in a job but `output` is an input.

A stage's `version` is raised when its results change, which reruns it.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from docfuse.corpus.cleaning import Cleaning
from docfuse.corpus.mixing import Shape
from docfuse.corpus.planted.generator import Planted
from docfuse.corpus.shards import Shard
from docfuse.corpus.sources import Download, EvaluationSource, TrainingSource
from docfuse.experiment.layout import summary_of
from docfuse.experiment.recipes import Fitting, Recipe
from docfuse.experiment.systems import Custom
from docfuse.models.manifest import Estimate
from docfuse.records import Grown, Record
from docfuse.search.settings import (
    RACING_ROUNDS,
    BeamSettings,
    GridMode,
    LearnedScales,
    MergingScales,
    Point,
    Scales,
    races,
)
from docfuse.subwords.learning import VocabularySettings


class Job(Record):
    stage: str
    """The module in `docfuse.stages` that runs it."""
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


class CorpusJob(Job):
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


class TestsetJob(Job):
    stage: str = "testset"
    source: EvaluationSource
    languages: tuple[str, str] = ("en", "de")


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


class BinariseJob(Job):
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


class TrainJob(Job):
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
    lm: Path | None = None
    ilm: Estimate | Path | None = None


class GridPlan(Grown):
    candidates: list[Point] | Custom
    valid: Path
    documents: int | None
    decoding: BeamSettings
    mode: GridMode = "exact"
    seed: int = 1

    unsaid_if_default = ("mode", "seed")

    @property
    def rounds(self) -> int:
        return len(RACING_ROUNDS) if races(self.mode, self.points) else 1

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


class TuneJob(Job):
    stage: str = "tune"
    models: Models
    method: GridPlan | LearningPlan
    shards: list[Path] = []
    """The grid, if other jobs have decoded it."""
    journals: str = ""
    """Where a grid search notes its progress. It is no output, so that Snakemake never deletes it."""

    incidental = ("journals",)


class SystemJob(Job):
    models: Models
    scales: Scales | Path | None
    testset: Path


class DecodeJob(SystemJob):
    stage: str = "decode"
    rerank_pronouns: bool
    decoding: BeamSettings
    shard: Shard = Shard()


class ForceJob(SystemJob):
    stage: str = "force"
    metric: str


class ScoreJob(Job):
    stage: str = "score"
    testset: Path
    translation: Path
    metric: str
    comet: str | None = None
    comet_files: Path | None = None


class FactJob(Job):
    stage: str = "fact"
    summaries: list[Path]
    key: str
    """The fact is the sum of this entry over the summaries."""


class Heading(Record):
    """A row as it is shown, and listed in scores.tsv."""

    parallel: str
    mono: str
    system: str
    label: str


class Cell(Record):
    row: Heading
    task: str
    testset: str
    metric: str
    synthetic: bool
    scores: list[Path] = []
    """One for each seed."""
    baseline: str = ""
    baseline_scores: list[Path] = []
    missing: str = ""
    """Why it has no scores."""


class TableJob(Job):
    stage: str = "table"
    title: str
    rows: list[list[Cell]]
    notes: list[str]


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
    experiment: str
    synthetic_tasks: list[str]
    tables: list[Path]
    figure: Path | None
    models: dict[str, Path]
    sources: list[tuple[str, str, str]] = []
    """Each file's task, use and origin."""
    config: str
