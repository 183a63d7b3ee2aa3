"""Find a system's scales, by grid search or by learning, and store them in a folder."""

import time
from pathlib import Path

import torch
from safetensors.torch import save

from docfuse.corpus.documents import load_documents, sample
from docfuse.files import atomic_folder, write_json
from docfuse.methods.noisy_channel import ChannelSearch
from docfuse.metrics.base import Segments
from docfuse.metrics.overlap import bleu
from docfuse.models.ensemble import Ensemble, load_ensemble
from docfuse.search.documents import Request
from docfuse.search.forced import passage_examples
from docfuse.search.settings import CHANNEL_WEIGHTS, SCALES_WEIGHTS, TRIALS, Scales, StaticScales
from docfuse.search.system import System, assemble, untrained_rule
from docfuse.testsets.passages import Passage, load_passages
from docfuse.tuning.contrastive import accuracies
from docfuse.tuning.learning import fit_rule
from docfuse.tuning.store import write_scales, write_trials
from docfuse.workflow.plan.jobs import ChannelPlan, GridPlan, LearningPlan, TuneJob
from docfuse.workflow.steps.grid import open_search
from docfuse.workflow.steps.summary import write_summary


def run(job: TuneJob) -> None:
    if isinstance(job.method, GridPlan) and job.method.metric == "bleu":
        _search(job, job.method)
        return
    if isinstance(job.method, ChannelPlan):
        _weigh_channel(job, job.method)
        return
    models, start = load_ensemble(**dict(job.models)), time.perf_counter()
    with atomic_folder(job.output) as folder:
        scales: Scales
        if isinstance(job.method, GridPlan):
            scales = _contrast(models, job.method, folder)
            lm_scale: float | None = scales.values[1]
        else:
            scales, lm_scale = job.method.scales, _learn(models, job.method, folder)
        write_scales(folder, scales, models)
    write_summary(job.output, start, lm_scale=lm_scale)


def _search(job: TuneJob, plan: GridPlan) -> None:
    search = open_search(job, plan)
    search.resume()
    start = time.perf_counter() - search.sheet.seconds  # the time of other jobs and earlier attempts counts too
    best, trials = search.choose()
    with atomic_folder(job.output) as folder:
        write_trials(folder, trials)
        write_scales(folder, best.scales, search.models)
    write_summary(job.output, start, lm_scale=best.scales.values[1] if isinstance(best.scales, StaticScales) else None)
    search.forget()


def _weigh_channel(job: TuneJob, plan: ChannelPlan) -> None:
    """By validation BLEU; of equals, the first."""
    models, backward = load_ensemble(**dict(job.models)), assemble(load_ensemble(plan.backward), None)
    passages, start = load_passages(plan.valid), time.perf_counter()
    passages = sample(passages, plan.documents or len(passages), seed=1)
    search = ChannelSearch(models, backward, plan.decoding, list(map(Request.of, passages)))
    references = [[line for passage in passages for line in passage.reference]]
    outputs = ([line for lines in search.best(weights, plan.paths) for line in lines] for weights in plan.weights)
    scores = [bleu(Segments(lines, references)).value for lines in outputs]
    with atomic_folder(job.output) as folder:
        write_json(
            folder / TRIALS, [{"weights": dict(w), "bleu": b} for w, b in zip(plan.weights, scores, strict=True)]
        )
        write_json(folder / CHANNEL_WEIGHTS, dict(plan.weights[scores.index(max(scores))]))
    write_summary(job.output, start, lm_scale=None)


def _contrast(models: Ensemble, plan: GridPlan, folder: Path) -> StaticScales:
    """Of equals, the first."""
    points = plan.candidates
    assert isinstance(points, list)
    found = accuracies(models, points, load_passages(plan.valid))
    scales = [StaticScales(values=point) for point in points]
    write_json(
        folder / TRIALS, [{"scales": s.model_dump(), plan.metric: a} for s, a in zip(scales, found, strict=True)]
    )
    return scales[found.index(max(found))]


def _learn(models: Ensemble, plan: LearningPlan, folder: Path) -> float | None:
    """Gives the LM's scale, if there is just one."""
    torch.manual_seed(plan.seed)
    is_testset = plan.data.suffix == ".jsonl"
    passages = load_passages(plan.data) if is_testset else map(Passage.of, load_documents(plan.data))
    chosen = sample(passages, plan.documents, plan.seed) if plan.documents else passages
    system = System(models, untrained_rule(models, plan.scales))
    write_json(folder / "losses.json", fit_rule(system, passage_examples(models, chosen), plan.fitting))
    weights = system.rule.cpu().state_dict()
    (folder / SCALES_WEIGHTS).write_bytes(save(weights))
    scales = weights.get("scales")
    if scales is None or scales.size(1) > 1:
        return None
    return float(scales[min(1, len(scales) - 1)])  # the only row, or the LM's of three
