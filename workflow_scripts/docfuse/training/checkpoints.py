"""Reading and repairing fairseq's checkpoints. Loading one runs its pickles, so use this only on the workflow's own."""

import shutil
from pathlib import Path
from typing import Any

import torch

from docfuse.files import atomic, remove_drafts

BEST, LAST = "checkpoint_best.pt", "checkpoint_last.pt"


def load_checkpoint(path: Path) -> dict[str, Any]:
    return torch.load(path, map_location="cpu", weights_only=False)


def updates_of(checkpoint: dict[str, Any]) -> int:
    return checkpoint["optimizer_history"][-1]["num_updates"]


def copy_atomically(source: str | Path, destination: str | Path, overwrite: bool = True) -> bool:
    """A replacement for fairseq's `PathManager.copy`, with its signature, that never leaves half a file."""
    with atomic(Path(destination)) as draft:
        shutil.copyfile(source, draft)
    return True


def prepare_to_resume(folder: Path, split: tuple[int, int, int], name: str) -> int:
    """Prepare the checkpoints for another attempt, and return the number of updates that are done.

    If a purge of scratch took the best or the last checkpoint, the other one replaces it. If this attempt divides the
    batch in another way (`Hardware.split`), the current shard starts again.
    """
    best, last = folder / BEST, folder / LAST
    for path in (best, last):
        remove_drafts(path)
    if not last.exists():
        if not best.exists():
            return 0
        copy_atomically(best, last)
    checkpoint = load_checkpoint(last)
    config, state = checkpoint["cfg"], checkpoint["extra_state"]
    processes = config["distributed_training"]["distributed_world_size"]
    if split != (processes, config["optimization"]["update_freq"][0], config["dataset"]["max_tokens"]):
        state["train_iterator"]["iterations_in_epoch"] = 0  # this position was counted in batches of another size
        _save(checkpoint, last)
    if not best.exists():
        print(f"{name}: warning: its best checkpoint is gone, so the best from now on is kept", flush=True)
        state["best"] = state["val_loss"]
        for path in (last, best):
            _save(checkpoint, path)
    return updates_of(checkpoint)


def _save(checkpoint: dict[str, Any], path: Path) -> None:
    with atomic(path) as draft, draft.open("wb") as stream:
        torch.save(checkpoint, stream)
