"""Grid search on validation BLEU (section 3.1). Ties go to the references' likelihood."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from docfuse.corpus.testsets import Passage
from docfuse.metrics.base import Segments
from docfuse.metrics.overlap import bleu
from docfuse.models.ensemble import Ensemble
from docfuse.search.documents import Request, Translator
from docfuse.search.forced import passage_examples, sentence_scores
from docfuse.search.fusion import Static
from docfuse.search.settings import BeamSettings, Scales, StaticScales
from docfuse.search.system import System, assemble


@dataclass
class Trial:
    scales: Scales
    bleu: float
    log_likelihood: float | None = None
    """Measured only for the points that tie for the best BLEU."""


def grid_search(
    models: Ensemble,
    candidates: Sequence[Scales],
    passages: Sequence[Passage],
    settings: BeamSettings,
    progress: Callable[[int], object] = lambda tried: None,
) -> tuple[Trial, list[Trial]]:
    """The best trial, and all of them."""
    references = [[sentence for passage in passages for sentence in passage.reference]]
    trials = []
    for scales, lines in zip(candidates, _translations(models, candidates, passages, settings), strict=True):
        trials.append(Trial(scales, bleu(Segments(lines, references)).value))
        progress(len(trials))

    highest = max(trial.bleu for trial in trials)
    leaders = [trial for trial in trials if trial.bleu >= highest - 1e-9]
    if len(leaders) > 1:
        examples = list(passage_examples(models, passages))
        for trial in leaders:
            trial.log_likelihood = sum(sentence_scores(assemble(models, trial.scales), examples))
    return max(leaders, key=lambda trial: trial.log_likelihood or 0), trials


def _translations(
    models: Ensemble, candidates: Sequence[Scales], passages: Sequence[Passage], settings: BeamSettings
) -> Iterator[list[str]]:
    """Each candidate's translation. Static points share batches, which few documents alone would not fill."""
    points = [scales.values for scales in candidates if isinstance(scales, StaticScales)]
    if len(points) == len(candidates):
        runs = [(System(models, Static(*points)), len(points))]
    else:
        runs = [(assemble(models, scales), 1) for scales in candidates]
    for system, variants in runs:
        requests = (Request.of(passage, variant) for variant in range(variants) for passage in passages)
        documents = Translator(system, settings).translate(requests)
        for _ in range(variants):
            yield [line for document in islice(documents, len(passages)) for line in document]
