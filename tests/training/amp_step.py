"""Runs in fairseq's environment: prints the gradient that Adam gets in mixed precision, for a true gradient of 3."""

from functools import partial

import torch
from fairseq.optim.adam import FairseqAdam, FairseqAdamConfig
from fairseq.optim.amp_optimizer import AMPOptimizer
from omegaconf import OmegaConf

from docfuse.training.plugin import Task

torch.cuda.amp.GradScaler = partial(torch.amp.GradScaler, "cpu")
adam = OmegaConf.structured(FairseqAdamConfig(lr=[0.1], tpu=False))
config = OmegaConf.create({"optimizer": adam, "common": {"fp16_init_scale": 128, "min_loss_scale": 1e-4}})
weight = torch.nn.Parameter(torch.ones(1))
optimizer = AMPOptimizer(config, [weight], FairseqAdam(adam, [weight]))
optimizer.backward(3 * weight.sum())
optimizer.clip_grad_norm(0)
Task.optimizer_step(None, optimizer, None, 0)
print(weight.grad.item(), weight.item())
