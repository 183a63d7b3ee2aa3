"""Runs in fairseq's environment: briefly trains each architecture, and saves fairseq's own answers."""

import json
import sys
from pathlib import Path

import torch
from fairseq import options, tasks
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.sequence_generator import SequenceGenerator

from docfuse.training.arguments import Hardware, TrainingSetup, fairseq_arguments
from docfuse.training.recipes import Recipe


def answers(data, recipe, translates):
    arguments = fairseq_arguments(TrainingSetup([data], data, recipe, translates, seed=1), Hardware())
    config = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser(), arguments))
    torch.manual_seed(1)
    task = tasks.setup_task(config.task)
    task.load_dataset("train")
    dataset, model, criterion = (
        task.dataset("train"),
        task.build_model(config.model),
        task.build_criterion(config.criterion),
    )
    optimiser = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(120):  # enough for sentences that end, too little for certainty
        optimiser.zero_grad()
        criterion(model, dataset.collater([dataset[i] for i in torch.randint(len(dataset), (16,)).tolist()]))[
            0
        ].backward()
        optimiser.step()

    model.eval()
    batch = dataset.collater([dataset[index] for index in range(20)])
    order = batch["id"].argsort()
    with torch.no_grad():
        log_probs = model.get_normalized_probs(model(**batch["net_input"]), log_probs=True)[order]
    beams = {}
    for beam in (1, 4, 12) if translates else ():
        found = SequenceGenerator([model], task.target_dictionary, beam_size=beam, max_len_b=14).generate(
            [model], batch
        )
        beams[beam] = [(found[i][0]["tokens"].tolist(), found[i][0]["score"].item()) for i in order]
    return {
        "weights": dict(model.state_dict()),
        "log_probs": log_probs,
        "targets": batch["target"][order],
        "beams": beams,
    }


if __name__ == "__main__":
    torch.set_num_threads(1)
    for case in json.load(sys.stdin):
        torch.save(answers(Path(case["data"]), Recipe(**case["recipe"]), case["translates"]), case["output"])
