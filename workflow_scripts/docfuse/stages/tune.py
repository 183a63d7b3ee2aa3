"""Find a system's scales, by grid search or by learning, and store them in a folder."""

import shutil
import time
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save

from docfuse.corpus.documents import load_documents, sample
from docfuse.corpus.shards import Shard
from docfuse.corpus.testsets import Passage, load_passages
from docfuse.experiment.jobs import GridPlan, LearningPlan, TuneJob
from docfuse.files import atomic_folder, read_json, write_json
from docfuse.metrics.base import Array
from docfuse.models.ensemble import Ensemble, load_ensemble
from docfuse.search.forced import passage_examples
from docfuse.search.settings import (
    SCALES_FILE,
    SCALES_WEIGHTS,
    CustomScales,
    Scales,
    ScalesFile,
    StaticScales,
)
from docfuse.search.system import System, untrained_rule
from docfuse.stages.summary import write_summary
from docfuse.tuning.grid import choose, search_shard
from docfuse.tuning.learning import fit_rule


def run(job: TuneJob) -> None:
    models, method = load_ensemble(**dict(job.models)), job.method
    shards = [read_json(path) for path in job.shards]
    start = time.perf_counter() - 60 * sum(shard["minutes"] for shard in shards)  # their time counts too
    with atomic_folder(job.output) as folder:
        if isinstance(method, GridPlan):
            parts = [shard["statistics"] for shard in shards] or [
                search_shard(models, method, Shard(), str(job.output))
            ]
            scales, lm_scale = _choose(models, method, np.sum(parts, axis=0), folder)
        else:
            scales, lm_scale = _learn(models, method, folder)
        stored = ScalesFile(scales=scales, vocabulary=models.vocabulary.table.fingerprint, models=models.kinds)
        write_json(folder / SCALES_FILE, stored.model_dump(mode="json"))
    write_summary(job.output, start, lm_scale=lm_scale)


def _choose(models: Ensemble, plan: GridPlan, statistics: Array, folder: Path) -> tuple[Scales, float | None]:
    best, trials = choose(models, plan, statistics)
    write_json(folder / "trials.json", [{**vars(t), "scales": t.scales.model_dump(mode="json")} for t in trials])
    if isinstance(best.scales, StaticScales):
        return best.scales, best.scales.values[1]
    # With a copy of the user's rule, the folder stays whole when the original moves or changes.
    assert isinstance(best.scales, CustomScales)
    shutil.copyfile(best.scales.file, folder / "rule.py")
    return best.scales.model_copy(update={"file": Path("rule.py")}), None


def _learn(models: Ensemble, plan: LearningPlan, folder: Path) -> tuple[Scales, float | None]:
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
        return plan.scales, None
    return plan.scales, float(scales[min(1, len(scales) - 1)])  # the only row, or the LM's of three
