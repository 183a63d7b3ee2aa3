"""Grid search on validation BLEU (section 3.1). Ties go to the references' likelihood."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, product
from operator import itemgetter

import numpy as np

from docfuse.corpus.documents import sample
from docfuse.corpus.shards import Shard
from docfuse.corpus.testsets import Passage, load_passages
from docfuse.experiment.jobs import GridPlan
from docfuse.experiment.systems import Custom
from docfuse.metrics.base import Array, Segments
from docfuse.metrics.overlap import bleu, bleu_of
from docfuse.models.ensemble import Ensemble
from docfuse.search.documents import Request, Translator
from docfuse.search.forced import passage_examples, sentence_scores
from docfuse.search.fusion import Static
from docfuse.search.settings import BeamSettings, CustomScales, Scales, StaticScales
from docfuse.search.system import System, assemble

_BLEU_STATISTICS = 10  # two lengths, and for each n-gram order the matches and the total


@dataclass
class Trial:
    scales: Scales
    bleu: float
    log_likelihood: float | None = None
    """Measured only for the points that tie for the best BLEU."""


def candidates_of(plan: GridPlan) -> list[Scales]:
    if not isinstance(rule := plan.candidates, Custom):
        return [StaticScales(values=point) for point in rule]
    settings = (dict(zip(rule.parameters, values, strict=True)) for values in product(*rule.parameters.values()))
    return [CustomScales(file=rule.file, name=rule.name, parameters=parameters) for parameters in settings]


def passages_of(plan: GridPlan) -> list[Passage]:
    passages = load_passages(plan.valid)
    return sample(passages, plan.documents or len(passages), seed=1)


def search_shard(models: Ensemble, plan: GridPlan, shard: Shard, name: str) -> Array:
    """BLEU's statistics [points, ...], which add up over shards.

    A shard is a run of all documents at the first point, then at the second, and so on: a few long ones share out too.
    """
    candidates = candidates_of(plan)
    everything = list(product(range(len(candidates)), passages_of(plan)))
    work = [everything[index] for index in shard.share(len(passage.source) for _, passage in everything)]
    statistics = np.zeros((len(candidates), _BLEU_STATISTICS))
    translations = _translations(models, candidates, work, plan.decoding)
    points = [(point, [passage for _, passage in group]) for point, group in groupby(work, key=itemgetter(0))]
    for done, (point, passages) in enumerate(points, 1):
        lines = [line for document in islice(translations, len(passages)) for line in document]
        references = [[sentence for passage in passages for sentence in passage.reference]]
        statistics[point] = bleu(Segments(lines, references)).statistics.sum(axis=0)
        if done % 50 == 0 or done == len(points):
            print(f"{name}: {done}/{len(points)} points", flush=True)
    return statistics


def choose(models: Ensemble, plan: GridPlan, statistics: Array) -> tuple[Trial, list[Trial]]:
    """The best trial, and all of them."""
    trials = [Trial(scales, bleu_of(row)) for scales, row in zip(candidates_of(plan), statistics, strict=True)]
    highest = max(trial.bleu for trial in trials)
    leaders = [trial for trial in trials if trial.bleu >= highest - 1e-9]
    if len(leaders) > 1:
        examples = list(passage_examples(models, passages_of(plan)))
        for trial in leaders:
            trial.log_likelihood = sum(sentence_scores(assemble(models, trial.scales), examples))
    return max(leaders, key=lambda trial: trial.log_likelihood or 0), trials


def _translations(
    models: Ensemble, candidates: Sequence[Scales], work: Sequence[tuple[int, Passage]], settings: BeamSettings
) -> Iterator[list[str]]:
    """Each passage at its point. Static points share batches, which few documents alone would not fill."""
    points = [scales.values for scales in candidates if isinstance(scales, StaticScales)]
    if len(points) == len(candidates):
        requests = (Request.of(passage, point) for point, passage in work)
        yield from Translator(System(models, Static(*points)), settings).translate(requests)
        return
    for point, group in groupby(work, key=itemgetter(0)):
        translator = Translator(assemble(models, candidates[point]), settings)
        yield from translator.translate(Request.of(passage) for _, passage in group)
