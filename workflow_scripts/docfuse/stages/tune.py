"""Find a system's scales, by grid search or by learning, and store them in a folder."""

import time
from pathlib import Path

import torch
from safetensors.torch import save

from docfuse.corpus.documents import load_documents, sample
from docfuse.corpus.testsets import Passage, load_passages
from docfuse.experiment.jobs import GridPlan, LearningPlan, TuneJob
from docfuse.files import atomic_folder, write_json
from docfuse.models.ensemble import Ensemble, load_ensemble
from docfuse.search.forced import passage_examples
from docfuse.search.settings import SCALES_WEIGHTS, StaticScales
from docfuse.search.system import System, untrained_rule
from docfuse.stages.grid import open_search
from docfuse.stages.summary import write_summary
from docfuse.tuning.learning import fit_rule
from docfuse.tuning.store import write_scales, write_trials


def run(job: TuneJob) -> None:
    if isinstance(job.method, GridPlan):
        _search(job, job.method)
        return
    models, start = load_ensemble(**dict(job.models)), time.perf_counter()
    with atomic_folder(job.output) as folder:
        lm_scale = _learn(models, job.method, folder)
        write_scales(folder, job.method.scales, models)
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
