"""Runs in fairseq's environment: each recipe's optimiser on a small problem, with the arguments that training gets."""

import json
import sys
from pathlib import Path

import torch
from fairseq import optim, options
from fairseq.dataclass.utils import convert_namespace_to_omegaconf

from docfuse.training.arguments import Hardware, TrainingSetup, fairseq_arguments
from docfuse.training.recipes import Recipe

found = []
for settings in json.load(sys.stdin):
    recipe, point = Recipe(**settings), torch.nn.Parameter(torch.tensor([1.0, -2.0, 3.0]))
    arguments = fairseq_arguments(TrainingSetup([Path()], Path(), recipe, True, 1), Hardware())
    config = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser(), arguments))
    optimiser = optim.build_optimizer(config.optimizer, [point])
    schedule = optim.lr_scheduler.build_lr_scheduler(config.lr_scheduler, optimiser)
    for update in range(recipe.updates):
        schedule.step_update(update)
        optimiser.zero_grad()
        optimiser.backward((point**4).sum())
        optimiser.clip_grad_norm(config.optimization.clip_norm)
        optimiser.step()
    found.append(point.tolist())
print(json.dumps(found))
