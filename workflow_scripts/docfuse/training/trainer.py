"""Running fairseq so that a kill at any moment loses one checkpoint interval at most."""

import gc
import json
import logging
import math
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from docfuse.errors import UserError
from docfuse.files import read_json, write_json
from docfuse.models.device import choose_device
from docfuse.models.manifest import Validation
from docfuse.training.arguments import Hardware, Run, fairseq_arguments
from docfuse.training.checkpoints import copy_atomically, prepare_to_resume

CURVE = "curve.json"
_LIMIT = "most_subwords.json"  # spares later jobs of this training the same failure


def available_hardware() -> Hardware:
    """The workflow passes `resources.gpus` in the environment, since it changes no result."""
    wanted = int(os.environ.get("DOCFUSE_GPUS", 1))
    if wanted and choose_device().type == "cuda":
        return Hardware(min(wanted, torch.cuda.device_count()), gpu=True)
    return Hardware(max(wanted, 1))


def train(run: Run, name: str, hardware: Hardware) -> None:
    """Start, resume, or do nothing if the run has finished. Out of memory, the batch is taken in smaller parts."""
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # lets fairseq resume; the checkpoints are our own
    _log_to_standard_error()
    limit = run.checkpoints / _LIMIT
    if limit.exists():
        hardware = replace(hardware, most_subwords=read_json(limit))
    while not _attempt(run, name, hardware):
        subwords = hardware.split(run.recipe)[2]
        hardware = replace(hardware, most_subwords=math.ceil(subwords / 2))
        if hardware.split(run.recipe)[2] == subwords:
            raise UserError(f"{name} runs out of memory even with {subwords} subwords at once; use a larger GPU")
        print(f"{name}: out of memory; going on with {hardware.split(run.recipe)[2]} subwords at once", flush=True)
        write_json(limit, hardware.most_subwords)
        gc.collect()
        torch.cuda.empty_cache()


def _attempt(run: Run, name: str, hardware: Hardware) -> bool:
    """False if memory ran out."""
    done = prepare_to_resume(run.checkpoints, hardware.split(run.recipe), name)
    if done >= run.recipe.updates:
        return True
    print(f"{name}: {f'resuming after update {done}' if done else 'starting'}", flush=True)
    arguments = fairseq_arguments(run, hardware)
    logging.info("fairseq-train %s", " ".join(arguments))
    try:
        _launch(arguments, run, name)
    except (RuntimeError, torch.multiprocessing.ProcessRaisedException) as error:
        if "out of memory" not in str(error):
            raise
        return False
    return True


def _launch(arguments: list[str], run: Run, name: str) -> None:
    from fairseq import options
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf

    config = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser(), arguments))
    processes = config.distributed_training.distributed_world_size
    if processes == 1:
        _work(config, run, name)
        return
    # fairseq's own launcher counts GPUs, and picks a port that another job on the node may hold.
    with tempfile.TemporaryDirectory() as folder:
        config.distributed_training.distributed_init_method = f"file://{folder}/meeting"
        torch.multiprocessing.spawn(_join, (config, run, name), processes)


def _join(rank: int, config: Any, run: Run, name: str) -> None:
    _log_to_standard_error()
    from fairseq.distributed.utils import distributed_main

    config.distributed_training.distributed_rank = rank
    if config.common.cpu:
        torch.set_num_threads(max(1, torch.get_num_threads() // config.distributed_training.distributed_world_size))
    distributed_main(rank, _work, config, {"run": run, "name": name})


def _log_to_standard_error() -> None:
    """Before fairseq is imported, or it claims standard output, which is for progress."""
    logging.basicConfig(format="%(asctime)s | %(name)s | %(message)s", level=logging.INFO, stream=sys.stderr)


def _work(config: Any, run: Run, name: str) -> None:
    """One process of the training; with several GPUs there is one each."""
    from fairseq.file_io import PathManager
    from fairseq.logging import metrics
    from fairseq.trainer import Trainer
    from fairseq_cli.train import main

    # fairseq writes one checkpoint atomically, then copies it over `best` and `last` in place.
    PathManager.copy = copy_atomically
    Trainer._log_oom = _raise  # it would skip the batch, and so quietly never learn from long ones
    metrics.reset()
    logger = logging.getLogger("fairseq.logging.progress_bar")
    logger.handlers = [] if config.distributed_training.distributed_rank else [_Progress(run, name)]
    torch.set_flush_denormal(True)  # Adam's decaying averages turn denormal, which slows a CPU severalfold
    main(config)


def _raise(trainer: object, error: RuntimeError) -> None:
    raise error


class _Progress(logging.Handler):
    """Turns fairseq's validation records into the training curve and a line of progress."""

    def __init__(self, run: Run, name: str) -> None:
        super().__init__()
        self.run, self.model = run, name

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != "valid":  # fairseq renames its logger for each kind of record
            return
        values = json.loads(record.getMessage())
        updates, perplexity = int(values["valid_num_updates"]), 2 ** float(values["valid_nll_loss"])
        if not perplexity < float("inf"):
            raise UserError(f"{self.model} diverged by update {updates}; lower its recipe's `learning_rate`")
        # Points at or after this one are left from a killed attempt.
        curve = [point for point in read_curve(self.run.checkpoints) if point.updates < updates]
        curve.append(Validation(updates=updates, perplexity=perplexity))
        write_json(self.run.checkpoints / CURVE, [point.model_dump() for point in curve])
        total = self.run.recipe.updates
        print(f"{self.model}: update {updates}/{total}, validation perplexity {perplexity:.2f}", flush=True)


def read_curve(checkpoints: Path) -> list[Validation]:
    path = checkpoints / CURVE
    return [Validation(**point) for point in read_json(path)] if path.exists() else []
