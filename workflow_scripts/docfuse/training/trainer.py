"""Runs fairseq's training so that a kill at any moment loses at most one checkpoint interval."""

import gc
import json
import logging
import math
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from docfuse.errors import UserError
from docfuse.files import read_json, write_json
from docfuse.models.device import choose_device
from docfuse.models.manifest import Validation
from docfuse.training.arguments import Hardware, TrainingSetup, fairseq_arguments
from docfuse.training.checkpoints import copy_atomically, prepare_to_resume

CURVE = "curve.json"
_LIMIT = "most_subwords.json"  # what fitted in memory, so that later jobs of this training do not run out again
# fairseq's words for a loss that has diverged, and ours. Of an error in another process, only the text arrives.
_NOT_FINITE = "the validation loss is not finite"
_DIVERGED = re.compile(f"Minimum loss scale reached|gradients are Nan/Inf|{_NOT_FINITE}")


def available_hardware() -> Hardware:
    """Return the hardware to train on. `resources.gpus` arrives in the environment, since it changes no result."""
    wanted = int(os.environ.get("DOCFUSE_GPUS", 1))
    if wanted and choose_device().type == "cuda":
        return Hardware(min(wanted, torch.cuda.device_count()), gpu=True)
    return Hardware(max(wanted, 1))


def train(setup: TrainingSetup, name: str, hardware: Hardware) -> None:
    """Start or resume the training, unless it has finished. If memory runs out, the batch is taken in smaller parts."""
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # lets fairseq resume; the checkpoints are our own
    _log_to_standard_error()
    if hardware.gpu and setup.recipe.precision == "bf16" and torch.cuda.get_device_capability() < (8, 0):
        raise UserError(f"{name}: {torch.cuda.get_device_name()} has no bf16; set its recipe's `precision` to fp32")
    limit = setup.checkpoints / _LIMIT
    if limit.exists():
        hardware = replace(hardware, most_subwords=read_json(limit))
    while not _attempt(setup, name, hardware):
        subwords = hardware.split(setup.recipe)[2]
        hardware = replace(hardware, most_subwords=math.ceil(subwords / 2))
        if hardware.split(setup.recipe)[2] == subwords:
            raise UserError(f"{name} runs out of memory even with {subwords} subwords at once; use a larger GPU")
        print(f"{name}: out of memory; going on with {hardware.split(setup.recipe)[2]} subwords at once", flush=True)
        write_json(limit, hardware.most_subwords)
        gc.collect()
        torch.cuda.empty_cache()


def _attempt(setup: TrainingSetup, name: str, hardware: Hardware) -> bool:
    """Train to the end and return True, or return False if memory ran out."""
    done = prepare_to_resume(setup.checkpoints, hardware.split(setup.recipe), name)
    if done >= setup.recipe.updates:
        return True
    print(f"{name}: {f'resuming after update {done}' if done else 'starting'}", flush=True)
    arguments = fairseq_arguments(setup, hardware)
    logging.info("fairseq-train %s", " ".join(arguments))
    try:
        _launch(arguments, setup, name)
    except (FloatingPointError, RuntimeError, torch.multiprocessing.ProcessRaisedException) as error:
        if sign := _DIVERGED.search(str(error)):
            overflows = hardware.gpu and setup.recipe.precision == "fp16"
            remedy = "lower its recipe's `learning_rate`" + ", or set its `precision` to bf16 or fp32" * overflows
            raise UserError(f"{name} diverged ({sign[0]}); {remedy}") from error
        if "out of memory" not in str(error):
            raise
        return False
    return True


def _launch(arguments: list[str], setup: TrainingSetup, name: str) -> None:
    from fairseq import options
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf

    import docfuse.training.plugin  # noqa: F401 (registers our task and model)

    config = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser(), arguments))
    processes = config.distributed_training.distributed_world_size
    if processes == 1:
        _work(config, setup, name)
        return
    # fairseq's own launcher counts GPUs, and picks a port that another job on the node may hold.
    with tempfile.TemporaryDirectory() as folder:
        config.distributed_training.distributed_init_method = f"file://{folder}/meeting"
        torch.multiprocessing.spawn(_join, (config, setup, name), processes)


def _join(rank: int, config: Any, setup: TrainingSetup, name: str) -> None:
    """Run one of several training processes."""
    _log_to_standard_error()
    from fairseq.distributed.utils import distributed_main

    import docfuse.training.plugin  # noqa: F401 (registers our task and model)

    config.distributed_training.distributed_rank = rank
    if config.common.cpu:
        torch.set_num_threads(max(1, torch.get_num_threads() // config.distributed_training.distributed_world_size))
    distributed_main(rank, _work, config, {"setup": setup, "name": name})


def _log_to_standard_error() -> None:
    """Set up logging. Call this before importing fairseq, which would otherwise log to standard output."""
    logging.basicConfig(format="%(asctime)s | %(name)s | %(message)s", level=logging.INFO, stream=sys.stderr)


def _work(config: Any, setup: TrainingSetup, name: str) -> None:
    """Run fairseq's training loop in this process. With several GPUs, each has its own process."""
    from fairseq import trainer
    from fairseq.file_io import PathManager
    from fairseq.logging import metrics
    from fairseq_cli.train import main

    # fairseq writes one checkpoint atomically, but then copies it over `best` and `last` in place.
    PathManager.copy = copy_atomically
    # fairseq would skip a batch that runs out of memory, and so silently never learn from long sentences.
    trainer.Trainer._log_oom = _raise
    # fairseq's search for the source of a NaN crashes under torch 2, which hides that the loss diverged.
    trainer.NanDetector = nullcontext
    metrics.reset()
    logger = logging.getLogger("fairseq.logging.progress_bar")
    logger.handlers = [] if config.distributed_training.distributed_rank else [_Progress(setup, name)]
    torch.set_flush_denormal(True)  # Adam's decaying averages turn denormal, which slows a CPU severalfold
    with _in_bf16("cpu" if config.common.cpu else "cuda") if setup.recipe.precision == "bf16" else nullcontext():
        main(config)


@contextmanager
def _in_bf16(device: str) -> Iterator[None]:
    """Compute the loss in bf16, with weights in fp32. fairseq's own --bf16 is for TPUs, and implies one."""
    from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion as Criterion

    forward = Criterion.forward
    Criterion.forward = torch.autocast(device, torch.bfloat16)(forward)
    try:
        yield
    finally:
        Criterion.forward = forward


def _raise(trainer: object, error: RuntimeError) -> None:
    raise error


class _Progress(logging.Handler):
    """Turns fairseq's validation records into the training curve and a line of progress."""

    def __init__(self, setup: TrainingSetup, name: str) -> None:
        super().__init__()
        self.setup, self.model = setup, name

    def emit(self, record: logging.LogRecord) -> None:
        if record.name != "valid":  # fairseq renames its logger for each kind of record
            return
        values = json.loads(record.getMessage())
        if not (bits := float(values["valid_nll_loss"])) < sys.float_info.max_exp:
            raise FloatingPointError(_NOT_FINITE)
        updates, perplexity = int(values["valid_num_updates"]), 2**bits
        # Any points at or after this update were left by a killed attempt.
        curve = [point for point in read_curve(self.setup.checkpoints) if point.updates < updates]
        curve.append(Validation(updates=updates, perplexity=perplexity))
        write_json(self.setup.checkpoints / CURVE, [point.model_dump() for point in curve])
        total = self.setup.recipe.updates
        print(f"{self.model}: update {updates}/{total}, validation perplexity {perplexity:.2f}", flush=True)


def read_curve(checkpoints: Path) -> list[Validation]:
    path = checkpoints / CURVE
    return [Validation(**point) for point in read_json(path)] if path.exists() else []
