"""Running fairseq so that a kill at any moment loses one checkpoint interval at most."""

import json
import logging
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import torch

from docfuse.errors import UserError
from docfuse.files import atomic, read_json, write_json
from docfuse.models.manifest import Validation
from docfuse.training.arguments import Run, fairseq_arguments

BEST, LAST, CURVE = "checkpoint_best.pt", "checkpoint_last.pt", "curve.json"


def train(run: Run, name: str) -> None:
    """Start, resume, or do nothing if the run has finished."""
    last = run.checkpoints / LAST
    done = updates_of(load_checkpoint(last)) if last.exists() else 0
    if done >= run.recipe.updates:
        print(f"{name}: already trained", flush=True)
        return
    print(f"{name}: {f'resuming after update {done}' if done else 'starting'}", flush=True)

    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # lets fairseq resume; the checkpoints are our own
    _log_to_standard_error()
    from fairseq import options
    from fairseq.dataclass.utils import convert_namespace_to_omegaconf
    from fairseq.distributed.utils import call_main

    arguments = fairseq_arguments(run, gpus=torch.cuda.device_count())
    logging.info("fairseq-train %s", " ".join(arguments))
    parsed = options.parse_args_and_arch(options.get_training_parser(), arguments)
    call_main(convert_namespace_to_omegaconf(parsed), _work, run=run, name=name)


def _log_to_standard_error() -> None:
    """Before fairseq is imported, or it claims standard output, which is for progress."""
    logging.basicConfig(format="%(asctime)s | %(name)s | %(message)s", level=logging.INFO, stream=sys.stderr)


def _work(config: Any, run: Run, name: str) -> None:
    """One process of the training; with several GPUs there is one each."""
    _log_to_standard_error()
    from fairseq.file_io import PathManager
    from fairseq_cli.train import main

    # fairseq writes one checkpoint atomically, then copies it over `best` and `last` in place.
    PathManager.copy = _copy_atomically
    if not config.distributed_training.distributed_rank:
        logging.getLogger("fairseq.logging.progress_bar").addHandler(_Progress(run, name))
    torch.set_flush_denormal(True)  # Adam's decaying averages turn denormal, which slows a CPU severalfold
    main(config)


def _copy_atomically(source: str, destination: str, overwrite: bool = False) -> bool:
    with atomic(Path(destination)) as draft:
        shutil.copyfile(source, draft)
    return True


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


def load_checkpoint(path: Path) -> dict[str, Any]:
    """Only for the workflow's own checkpoints: this runs their pickles."""
    return torch.load(path, map_location="cpu", weights_only=False)


def updates_of(checkpoint: dict[str, Any]) -> int:
    return checkpoint["optimizer_history"][-1]["num_updates"]
