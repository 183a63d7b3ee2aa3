"""What a rule hands to its stage: only what changes the result. Every path in a job but `output` is an input.

A stage's `version` is raised when its results change, which reruns it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docfuse.corpus.cleaning import Cleaning
from docfuse.corpus.mixing import Shape
from docfuse.corpus.planted.generator import Planted
from docfuse.corpus.sources import Download, EvaluationSource, TrainingSource
from docfuse.experiment.recipes import Fitting, Recipe
from docfuse.experiment.systems import Custom
from docfuse.models.manifest import Estimate
from docfuse.records import Record
from docfuse.search.settings import BeamSettings, LearnedScales, MergingScales, Point, Scales
from docfuse.subwords.learning import VocabularySettings


class Job(Record):
    stage: str
    """The module in `docfuse.stages` that runs it."""
    version: int = 1
    output: Path

    def inputs(self) -> list[Path]:
        return list(dict.fromkeys(_paths([value for name, value in self if name != "output"])))


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Record | dict):
        yield from _paths(list(dict(value).values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _paths(item)


class DownloadJob(Job):
    stage: str = "download"
    download: Download


class GenerateJob(Job):
    stage: str = "generate"
    sizes: Planted


class CorpusJob(Job):
    stage: str = "corpus"
    sources: list[TrainingSource]
    languages: list[str]
    """Of the sides to keep: source and target, or the target alone."""
    cleaning: Cleaning
    selection: tuple[int, int | None] = (0, None)
    """The range of cleaned documents to keep."""


class TestsetJob(Job):
    stage: str = "testset"
    source: EvaluationSource


class VocabularyJob(Job):
    stage: str = "vocabulary"
    corpus: Path
    settings: VocabularySettings


class BackTranslateJob(Job):
    stage: str = "back_translate"
    model: Path
    corpus: Path
    max_sentences: int | None
    shard: int
    shards: int
    decoding: BeamSettings


class JoinJob(Job):
    stage: str = "join"
    shards: list[Path]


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


class TrainJob(Job):
    stage: str = "train"
    data: Path
    vocabulary: Path
    recipe: Recipe
    recipe_is_for: Path | None
    """A corpus: training is lengthened by how many times larger the data is (section 6.2)."""
    seed: int
    source_language: str | None
    target_language: str
    context: int
    checkpoints: str
    """Neither input nor output, so that Snakemake never deletes it."""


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


class GridPlan(Record):
    candidates: list[Point] | Custom
    valid: Path
    documents: int | None
    decoding: BeamSettings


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


class SystemJob(Job):
    models: Models
    scales: Scales | Path | None
    testset: Path


class DecodeJob(SystemJob):
    stage: str = "decode"
    rerank_pronouns: bool
    decoding: BeamSettings


class Scoring(Job):
    """A job that writes a score."""

    lineage: str = ""


class ForceJob(SystemJob, Scoring):
    stage: str = "force"
    metric: str


class ScoreJob(Scoring):
    stage: str = "score"
    testset: Path
    translation: Path
    metric: str
    comet: str | None = None


class FactJob(Scoring):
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
    config: str
