"""GPU hours and disk for each job, from the sizes of its data and the times that the paper reports.

The preflight and `docfuse plan` both use this estimate, and show `BASIS` with it.
"""

import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from docfuse.models.locations import Models
from docfuse.search.settings import RACING_ROUNDS
from docfuse.training.recipes import Recipe
from docfuse.tuning.choices import GridPlan
from docfuse.workflow.plan import Job
from docfuse.workflow.plan.freshness import Freshness
from docfuse.workflow.plan.graph import Graph
from docfuse.workflow.plan.sizes import Sizes, UnknownSizeError, weight_bytes
from docfuse.workflow.steps.back_translate import BackTranslateJob, MixJob, RoundTripJob
from docfuse.workflow.steps.binarise import BinariseJob
from docfuse.workflow.steps.corpus import CorpusJob
from docfuse.workflow.steps.decode import DecodeJob
from docfuse.workflow.steps.import_model import ImportJob
from docfuse.workflow.steps.join import JoinSyntheticJob
from docfuse.workflow.steps.train import MiniAttentionJob, TrainJob
from docfuse.workflow.steps.tune import GridShardJob, TuneJob
from docfuse.workflow.steps.vocabulary import VocabularyJob

BASIS = (
    "GPU hours are V100 hours, good to an order of magnitude. They are not measured with docfuse, but scaled from the "
    "paper's times: 56 hours to train its News baseline, by parameters, updates and batch; and 5.4 minutes to "
    "translate 2,169 sentences, by sentences, grid points, beam and parameters. Scoring, learning scales, re-ranking "
    "and the queue are left out. Disk assumes that all trainings hold checkpoints at once, and leaves out the conda "
    "environments."
)
# Appendix A.1: the News baseline (60.5M parameters, 100k updates of 22k subwords) took 7 hours on 8 V100s.
_TRAINING_HOURS = 7 * 8 / (60.5e6 * 100_000 * 22_000)  # for one parameter and subword
# Table 4: its 2,169 validation sentences took 5.4 minutes at beam 12 with three models (131M parameters).
_SEARCH_HOURS = 5.4 / 60 / (2169 * 12 * 131e6)  # for one sentence, hypothesis and parameter
_NEW_NEIGHBOURS = 12  # how many points a round of racing typically adds around the leader
_BINARY_BYTES = 0.6  # for each byte of text: about 4 bytes a subword, 2 bytes an id, and the index
_CHECKPOINT_BYTES = 3 * 12  # for each parameter: the newest, last and best, each with Adam's two averages


class Cost(NamedTuple):
    gpu_hours: float = 0
    kept_bytes: float = 0
    scratch_bytes: float = 0
    unknown: str = ""
    """The name of a file or model whose size is not known yet, if that keeps the job from being estimated."""


class Estimator:
    """Tells which jobs are left, and estimates what they will cost."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.jobs, self.is_finished = graph, graph.jobs, Freshness(graph).is_settled
        self.sizes = Sizes(graph, self.is_finished)
        self._text, self.parameters = cache(self._find_text), cache(self._count_parameters)

    def left(self, paths: Iterable[Path]) -> list[Job]:
        """The jobs that must still run to make these files."""
        return list(self.graph.ancestors(paths, self.is_finished))

    def _count_parameters(self, model: Path) -> int:
        job = self.jobs.get(model)
        if isinstance(job, MiniAttentionJob):
            return self.parameters(job.tm)
        if not isinstance(job, TrainJob):
            return self.sizes.parameters(model)
        if job.start:  # the parts that an architecture adds are left out
            return self.parameters(job.start)
        maker = self.jobs.get(job.vocabulary)
        size = maker.settings.size if isinstance(maker, VocabularyJob) else self.sizes.vocabulary(job.vocabulary)
        return self._recipe(job).architecture(job.source_language is not None).parameters(size)

    def _recipe(self, job: TrainJob) -> Recipe:
        return job.recipe.for_corpus(int(self._text(job.data)[0])) if job.recipe.sized else job.recipe

    def cost(self, job: Job) -> Cost:
        try:
            return self._cost(job)
        except UnknownSizeError as name:
            return Cost(unknown=str(name))

    def _cost(self, job: Job) -> Cost:
        if isinstance(job, TrainJob):
            return self._training(job)
        if isinstance(job, MiniAttentionJob):
            size = self.parameters(job.output)
            return Cost(_TRAINING_HOURS * size * job.fitting.updates * job.fitting.batch, kept_bytes=4 * size)
        if isinstance(job, BackTranslateJob | RoundTripJob):
            sentences, text = self._text(job.output)
            beam = job.decoding.beam if isinstance(job, BackTranslateJob) else 1
            return Cost(self._search(Models(tm=job.model), sentences, beam), scratch_bytes=text)
        if isinstance(job, DecodeJob):
            sentences = self.sizes.testset(job.testset).sentences / job.shard.count
            return Cost(self._search(job.system.models, sentences, job.decoding.beam))
        if isinstance(job, GridShardJob):
            return Cost(self._grid(job.models, job.grid) / job.shard.count / job.grid.rounds)
        if isinstance(job, TuneJob) and isinstance(job.plan, GridPlan) and not job.shards:
            return Cost(self._grid(job.models, job.plan))
        if isinstance(job, JoinSyntheticJob):
            return Cost(kept_bytes=self._text(job.output)[1])
        if isinstance(job, CorpusJob | MixJob | BinariseJob):
            return Cost(scratch_bytes=self._text(job.output)[1])
        return Cost(kept_bytes=weight_bytes(job) if isinstance(job, ImportJob) else 0)

    def _training(self, job: TrainJob) -> Cost:
        size, growth = self.parameters(job.output), 1.0
        if job.recipe_is_for:
            authentic = self._text(job.recipe_is_for)[0]
            whole = authentic + self._text(job.synthetic)[0] if job.synthetic else self._text(job.data)[0]
            growth = whole / authentic
        hours = _TRAINING_HOURS * size * job.recipe.updates * growth * self._recipe(job).batch
        return Cost(hours, kept_bytes=4 * size, scratch_bytes=_CHECKPOINT_BYTES * size)

    def _search(self, models: Models, sentences: float, beam: int) -> float:
        ilm = {"no-context": models.lm, "zero": models.tm}.get(str(models.ilm), models.ilm)
        size = sum(self.parameters(model) for model in (models.tm, models.lm, ilm) if isinstance(model, Path))
        tm = self.jobs.get(models.tm) if models.tm else None
        # 'Last sentence' search translates the whole window.
        window = 1 + tm.context if isinstance(tm, TrainJob) and not tm.parts else 1
        return _SEARCH_HOURS * sentences * window * beam * size

    def _grid(self, models: Models, grid: GridPlan) -> float:
        sentences = self.sizes.testset(grid.valid).part(grid.documents).sentences
        raced = sum(share * min(most or _NEW_NEIGHBOURS, grid.points) for share, _, most in RACING_ROUNDS)
        passes = raced if grid.rounds > 1 else grid.points
        return self._search(models, passes * sentences, grid.decoding.beam)

    def _find_text(self, path: Path) -> tuple[float, float]:
        """The sentences and bytes of a corpus, or of binarised data."""
        job = self.jobs[path]
        if isinstance(job, BackTranslateJob):
            sentences, size = self._text(job.corpus)
            share = min(job.max_sentences or math.inf, sentences) / sentences / job.shard.count
            return share * sentences, share * size * 2
        if isinstance(job, RoundTripJob):
            sentences, size = self._text(job.corpus)
            return sentences / job.shard.count, size / job.shard.count
        if isinstance(job, JoinSyntheticJob):
            return sum(self._text(s)[0] for s in job.shards), sum(self._text(s)[1] for s in job.shards)
        if isinstance(job, MixJob):
            parts = [self._text(job.authentic), self._text(job.synthetic)]
            each = max(sentences for sentences, _ in parts)
            return 2 * each, sum(size * each / sentences for sentences, size in parts)
        if isinstance(job, BinariseJob):
            return self._binary(job)
        return self.sizes.corpus(job.output)

    def _binary(self, job: BinariseJob) -> tuple[float, float]:
        sentences = size = 0.0
        for path in job.documents + job.sentences:
            maker = self.jobs[path]
            columns = maker.sides if isinstance(maker, CorpusJob) else 2
            copies = 1 + job.context if path in job.documents else 1
            sentences += self._text(path)[0]
            size += self._text(path)[1] * copies * len(job.sides) / columns * _BINARY_BYTES
        share = min(1, self._text(job.no_larger_than)[0] / sentences) if job.no_larger_than else 1
        return share * sentences, share * size
