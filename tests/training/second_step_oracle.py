"""Runs in fairseq's environment: runs training jobs, and saves what fairseq's own checkpoints predict."""

import json
import sys
from unittest.mock import patch

import torch

from docfuse.workflow.steps import train

EXPORT = train._export


def export(job, recipe, checkpoints, folder):
    """fairseq loads its checkpoint, and scores the validation set from its own batch."""
    from fairseq.checkpoint_utils import load_model_ensemble_and_task, save_checkpoint

    del save_checkpoint.best  # fairseq keeps it for the whole process
    EXPORT(job, recipe, checkpoints, folder)
    (model,), _, task = load_model_ensemble_and_task([str(checkpoints / "checkpoint_best.pt")])
    task.load_dataset("valid")
    dataset = task.dataset("valid")
    batch = dataset.collater([dataset[index] for index in range(len(dataset))])
    with torch.no_grad():
        log_probs = model.get_normalized_probs(model.eval()(**batch["net_input"]), log_probs=True)
    order = batch["id"].argsort()
    torch.save({"log_probs": log_probs[order], "targets": batch["target"][order]}, f"{job.output}.pt")


if __name__ == "__main__":
    with patch.object(train, "_export", export):
        for fields in json.load(sys.stdin):
            train.TrainJob.model_validate_json(fields).run()
