"""What exact and racing grid search cost against one static decode, and how good racing's choice is."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.decoder.trial import SCALES
from docfuse.api import BeamSettings, Request, Translator, named_models
from docfuse.corpus.documents import sample
from docfuse.metrics.base import Segments
from docfuse.metrics.overlap import bleu
from docfuse.metrics.registry import METRICS
from docfuse.search.settings import Grid, OnTheFlyScales, Point, Scales, StaticScales
from docfuse.search.system import assemble
from docfuse.testsets.passages import Passage, load_passages
from docfuse.tuning.choices import GridPlan
from docfuse.tuning.grid import GridSearch
from docfuse.tuning.sheet import Entry

POINTS = Grid().points()
SEEDS = range(6, 11)  # not 1 to 5, on which racing's rounds were designed
_BEST_POINTS = 200


class Tuner:
    def __init__(self, folder: Path, device: str, beam: int) -> None:
        self.folder, self.device, self.decoding = folder, device, BeamSettings(beam=beam)
        self.passages = load_passages(folder / "testsets/valid.jsonl")

    def search(self, passages: Sequence[Passage], journals: Path | None = None, **settings: Any) -> GridSearch:
        plan = GridPlan(candidates=POINTS, valid=self.folder, documents=None, decoding=self.decoding, **settings)
        models = named_models(*(self.folder / "models" / name for name in ("tm", "lm", "ilm")))
        return GridSearch(models, plan, passages, journals, self.device, lambda text: print(text, file=sys.stderr))

    def race(self, seed: int, journals: Path | None) -> GridSearch:
        return self.search(self.passages, journals, mode="racing", seed=seed)


def _translate(
    search: GridSearch, scales: Scales | None, passages: Sequence[Passage], decoding: BeamSettings
) -> tuple[Segments, float]:
    translator, start = Translator(assemble(search.models, scales), decoding), time.perf_counter()
    lines = [line for document in translator.translate(map(Request.of, passages)) for line in document]
    seconds = time.perf_counter() - start
    source, reference = ([line for p in passages for line in getattr(p, side)] for side in ("source", "reference"))
    return Segments(lines, [reference], source=source), seconds


def racing_cost(task: Tuner, journals: Path) -> dict[str, Any]:
    """A race from nothing, between static decodes of the same sentences."""
    search = task.race(SEEDS[0], journals)

    def static() -> float:
        return _translate(search, StaticScales(values=SCALES), task.passages, task.decoding)[1]

    before, start = [static(), static()], time.perf_counter()
    _, trials = search.choose()
    seconds, passes = time.perf_counter() - start, [*before, static()]
    points = Counter(size for trial in trials for size in {(r["sentences"], r["beam"]) for r in trial.rounds})
    rounds = [{"sentences": size, "beam": beam, "points": count} for (size, beam), count in sorted(points.items())]
    return {"seconds": seconds, "static_seconds": passes, "passes": seconds / median(passes), "rounds": rounds}


def exact_cost(task: Tuner) -> dict[str, Any]:
    """All points together on a sample of sentences, against a sample of the points alone on all sentences.

    A point alone would fill no batch on the small sample, so that would flatter sharing.
    """
    documents, points = sample(task.passages, 2, seed=1), sample(range(len(POINTS)), 6, seed=1)
    search, start = task.search(documents), time.perf_counter()
    search.choose()
    together = (time.perf_counter() - start) / len(POINTS) / _size(search, documents)
    alone = []
    for point in points:
        scales = StaticScales(values=POINTS[point])
        _, seconds = _translate(search, scales, task.passages, task.decoding)
        alone.append(seconds / _size(search, task.passages))
        found = _translate(search, scales, documents, task.decoding)[0]
        if abs(bleu(found).value - search.bleu(search.rounds[0], point)) > 0.1:
            sys.exit(f"exact mode and decoding alone differ at {POINTS[point]}")
    rows = search.candidates.translator(task.decoding.beam).beams.evaluated
    return {"together": together, "alone": alone, "speed": sum(alone) / len(alone) / together, "rows": dict(rows)}


def _size(search: GridSearch, passages: Sequence[Passage]) -> int:
    """Source subwords, with each sentence's end."""
    return sum(len(search.models.vocabulary.encode(line)) + 1 for passage in passages for line in passage.source)


def racing_quality(task: Tuner, journals: Path) -> dict[str, Any]:
    """Each seed's choice, against exact mode over the points that went furthest in all the races."""
    choices, standing = [], Counter[int]()
    for seed in SEEDS:
        (search := task.race(seed, journals)).resume()  # a point's translation is the same in every race
        best, trials = search.choose()
        choices.append({"seed": seed, "scales": best.scales.model_dump()["values"], "bleu": best.bleu})
        standing.update(
            {point: 100 * len(trial.rounds) + round(trial.rounds[0]["bleu"]) for point, trial in enumerate(trials)}
        )
    points, whole = sorted(point for point, _ in standing.most_common(_BEST_POINTS)), search.rounds[-1]
    search.decode(
        [Entry(whole.beam, *part, point) for part in whole.sample for point in points], len(search.rounds) - 1
    )
    scores = {point: search.bleu(whole, point) for point in points}
    top = max(scores, key=scores.__getitem__)
    loss = scores[top] - min(choice["bleu"] for choice in choices)
    return {"choices": choices, "points": len(points), "best": POINTS[top], "best_bleu": scores[top], "most_loss": loss}


def planted_gain(task: Tuner, journals: Path) -> dict[str, Any]:
    """Right pronouns with each seed's choice, beside the TM alone and on-the-fly scales, which need no tuning."""
    items, accuracy = load_passages(task.folder / "testsets/pronouns.jsonl"), dict[Point, float]()

    def measure(scales: Scales | None) -> float:
        return METRICS["pronoun_acc"].measure(_translate(search, scales, items, task.decoding)[0]).value

    choices = []
    for seed in SEEDS:
        (search := task.race(seed, journals)).resume()
        best, _ = search.choose()
        point = best.scales.model_dump()["values"]
        accuracy[point] = accuracy.get(point) or measure(best.scales)
        choices.append({"seed": seed, "scales": point, "bleu": best.bleu, "pronouns": accuracy[point]})
    return {"choices": choices, "baseline": measure(None), "on_the_fly": measure(OnTheFlyScales())}
