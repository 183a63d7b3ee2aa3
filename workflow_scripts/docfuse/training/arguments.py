"""Turns a recipe into fairseq's command line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from docfuse.models.manifest import Architecture
from docfuse.training.recipes import Recipe

_NEVER = 10**9
_CPU: dict[str, object] = {"cpu": True, "num-workers": 0, "distributed-backend": "gloo", "ddp-backend": "legacy_ddp"}


@dataclass(frozen=True)
class TrainingSetup:
    """One model to train: its binarised data, the folder for its checkpoints, its recipe and its seed."""

    shards: Sequence[Path]
    checkpoints: Path
    recipe: Recipe
    translates: bool
    seed: int
    start: Path | None = None
    """A model folder to go on from. Without one, fairseq builds its own transformer."""
    frozen: bool = False
    """Whether only the parts that were added to that folder's TM are trained."""


@dataclass(frozen=True)
class Hardware:
    """The processes that train, which decide how the recipe's batch is divided but never its size."""

    processes: int = 1
    gpu: bool = False
    most_subwords: int = 12_000
    """The most subwords that one process takes at once. With this many, transformer-base fits a 16 GB GPU in fp16."""

    def split(self, recipe: Recipe) -> tuple[int, int, int]:
        """Return the number of processes, the parts that each accumulates for an update, and the subwords in a part."""
        most_parts = recipe.batch // recipe.max_positions  # each part must hold the longest example
        processes = min(self.processes, most_parts)
        accumulated = min(math.ceil(recipe.batch / (processes * self.most_subwords)), most_parts // processes)
        return processes, accumulated, math.ceil(recipe.batch / (processes * accumulated))


def fairseq_arguments(setup: TrainingSetup, hardware: Hardware) -> list[str]:
    """Return the arguments of `fairseq-train`."""
    recipe = setup.recipe
    architecture = recipe.architecture(setup.translates)
    model = _translation(architecture) if setup.translates else _language_model(architecture)
    # fairseq's --fp16 would also round our transformer's position encodings, and --amp does not.
    half = "amp" if setup.start else "fp16"
    options = {
        **(_second_step(setup) if setup.start else model),
        **_optimisation(recipe, hardware),
        "seed": setup.seed,
        **({half: recipe.precision == "fp16", "num-workers": 1} if hardware.gpu else _CPU),
        "skip-invalid-size-inputs-valid-test": True,
        "log-format": "json",
        "log-interval": 100,
        "save-dir": setup.checkpoints,
        "best-checkpoint-metric": "nll_loss",  # the log of the validation perplexity
        "save-interval-updates": recipe.checkpoint_every,
        "validate-interval-updates": recipe.checkpoint_every,
        "save-interval": _NEVER,
        "validate-interval": _NEVER,
        "patience": recipe.patience or False,
        "no-epoch-checkpoints": True,
        "keep-interval-updates": 1,
    }
    given = {name: value for name, value in options.items() if value is not False}
    flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]
    return [":".join(map(str, setup.shards)), *flags]


def _stack(name: str, architecture: Architecture, layers: int) -> dict[str, object]:
    return {
        f"{name}-layers": layers,
        f"{name}-embed-dim": architecture.width,
        f"{name}-ffn-embed-dim": architecture.feed_forward,
        f"{name}-attention-heads": architecture.heads,
        f"{name}-normalize-before": architecture.pre_norm,
    }


def _pairs(max_positions: int) -> dict[str, object]:
    limits = {"max-source-positions": max_positions, "max-target-positions": max_positions}
    return {"source-lang": "src", "target-lang": "tgt", **limits}


def _second_step(setup: TrainingSetup) -> dict[str, object]:
    """The task and the model of `training.plugin`."""
    return {
        "task": "second_step",
        "arch": "second_step",
        **_pairs(setup.recipe.max_positions),
        "start": setup.start,
        "frozen": setup.frozen,
        "find-unused-parameters": True,  # a batch without context leaves some parts idle
    }


def _translation(architecture: Architecture) -> dict[str, object]:
    return {
        "task": "translation",
        "arch": "transformer",
        **_pairs(architecture.max_positions),
        "share-all-embeddings": architecture.tied == "all",
        "share-decoder-input-output-embed": architecture.tied != "none",
        **_stack("encoder", architecture, architecture.encoder_layers),
        **_stack("decoder", architecture, architecture.decoder_layers),
    }


def _language_model(architecture: Architecture) -> dict[str, object]:
    return {
        "task": "language_modeling",
        "arch": "transformer_lm",
        "sample-break-mode": "eos",  # each stored example is one sample, even if it holds several sentences
        "tokens-per-sample": architecture.max_positions,
        "decoder-input-dim": architecture.width,
        "decoder-output-dim": architecture.width,
        "share-decoder-input-output-embed": architecture.tied != "none",
        **_stack("decoder", architecture, architecture.decoder_layers),
    }


def _optimisation(recipe: Recipe, hardware: Hardware) -> dict[str, object]:
    processes, accumulated, subwords = hardware.split(recipe)
    return {
        "lr-scheduler": "polynomial_decay" if recipe.linear_decay else "inverse_sqrt",
        "total-num-update": recipe.updates if recipe.linear_decay else False,
        "optimizer": "adam",
        "adam-betas": "(0.9,0.98)",
        "lr": recipe.learning_rate,
        "warmup-updates": max(recipe.warmup, 1),
        "max-update": recipe.updates,
        "distributed-world-size": processes,
        "max-tokens": subwords,
        "update-freq": accumulated,
        "required-batch-size-multiple": 1,
        "dropout": recipe.dropout,
        "weight-decay": recipe.weight_decay,
        "clip-norm": recipe.clip_norm,
        "criterion": "label_smoothed_cross_entropy",
        "label-smoothing": recipe.label_smoothing,
    }
