"""Finding a system's scales in each of the three ways, and writing the scales folder."""

import shutil
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import torch
from safetensors.torch import save

from docfuse.files import atomic_folder, write_json
from docfuse.metrics.contrastive import contrastive_accuracy
from docfuse.models.checksums import write_checksums
from docfuse.models.ensemble import Ensemble
from docfuse.search.contrast import signature, versions
from docfuse.search.forced import passage_examples, variant_scores
from docfuse.search.fusion import Static
from docfuse.search.settings import (
    SCALES_FILE,
    SCALES_WEIGHTS,
    TRIALS,
    CustomScales,
    Point,
    Scales,
    ScalesFile,
    StaticScales,
)
from docfuse.search.system import System, untrained_rule
from docfuse.testsets.passages import Passage
from docfuse.tuning.choices import GridPlan, LearningPlan
from docfuse.tuning.grid import GridSearch, Trial
from docfuse.tuning.learning import fit_rule


def write_scales(folder: Path, scales: Scales, models: Ensemble) -> None:
    """Write the scales file, which also records the kinds of model and the vocabulary that the scales are for."""
    if isinstance(scales, CustomScales):
        # With a copy of the user's rule, the folder stays whole when the original moves or changes.
        shutil.copyfile(scales.file, folder / "rule.py")
        scales = scales.model_copy(update={"file": Path("rule.py")})
    stored = ScalesFile(scales=scales, vocabulary=models.vocabulary.table.fingerprint, models=models.kinds)
    write_json(folder / SCALES_FILE, stored.model_dump(mode="json"))


def store_best_trial(output: Path, search: GridSearch) -> tuple[Trial, list[Trial]]:
    """Finish a grid search and write its folder. Return the best trial, and the list of all trials."""
    best, trials = search.choose()
    with atomic_folder(output) as folder:
        write_json(folder / TRIALS, [{**vars(each), "scales": each.scales.model_dump(mode="json")} for each in trials])
        write_scales(folder, best.scales, search.models)
    return best, trials


def store_contrastive_scales(folder: Path, models: Ensemble, plan: GridPlan, items: Sequence[Passage]) -> float | None:
    """Keep the first of the points with the best contrastive accuracy, and return its scale for the LM."""
    points = plan.candidates
    assert isinstance(points, list)
    found, scales = accuracies(models, points, items), [StaticScales(values=point) for point in points]
    trials = [{"scales": each.model_dump(), plan.metric: value} for each, value in zip(scales, found, strict=True)]
    write_json(folder / TRIALS, trials)
    write_scales(folder, best := scales[found.index(max(found))], models)
    return best.values[1]


def store_learned_scales(folder: Path, models: Ensemble, plan: LearningPlan, text: Iterable[Passage]) -> float | None:
    """Learn scales or a merging module. Return the LM's scale, if all subwords share one."""
    torch.manual_seed(plan.seed)
    system = System(models, untrained_rule(models, plan.scales))
    write_json(folder / "losses.json", fit_rule(system, passage_examples(models, text), plan.fitting))
    weights = system.rule.cpu().state_dict()
    (folder / SCALES_WEIGHTS).write_bytes(save(weights))
    write_checksums(folder)
    write_scales(folder, plan.scales, models)
    scales = weights.get("scales")
    if scales is None or scales.size(1) > 1:
        return None
    return float(scales[min(1, len(scales) - 1)])  # the only row, or the LM's row of three


def accuracies(models: Ensemble, points: Sequence[Point], items: Sequence[Passage]) -> list[float]:
    """Return the contrastive accuracy on the `items` at each point of static scales. This needs no search."""
    groups = [versions(models, item) for item in items]
    scores = variant_scores(System(models, Static(*points)), [e for group in groups for e in group], range(len(points)))
    spans, labels = list(pairwise(accumulate(map(len, groups), initial=0))), [item.labels for item in items]
    return [contrastive_accuracy([row[a:b] for a, b in spans], labels, signature()).value for row in scores.tolist()]
