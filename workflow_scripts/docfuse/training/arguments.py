"""A recipe as fairseq's command line."""

import math
from dataclasses import dataclass
from pathlib import Path

from docfuse.experiment.recipes import Recipe
from docfuse.models.manifest import Architecture

_NEVER = 10**9
_DEVICE_BATCH = 12_000  # subwords that transformer-base fits on a 16 GB GPU in half precision


@dataclass(frozen=True)
class Run:
    data: Path
    checkpoints: Path
    recipe: Recipe
    translates: bool
    seed: int


def fairseq_arguments(run: Run, gpus: int) -> list[str]:
    recipe = run.recipe
    architecture = recipe.architecture(run.translates)
    options = {
        **(_translation(architecture) if run.translates else _language_model(architecture)),
        # Each device's share of the batch must hold the longest example.
        **_optimisation(recipe, devices=max(1, min(gpus, recipe.batch // recipe.max_positions))),
        "seed": run.seed,
        "fp16": gpus > 0,
        "cpu": gpus == 0,
        "num-workers": 0,
        "skip-invalid-size-inputs-valid-test": True,
        "log-format": "json",
        "log-interval": 100,
        "save-dir": run.checkpoints,
        "best-checkpoint-metric": "nll_loss",  # the log of the validation perplexity
        "save-interval-updates": recipe.checkpoint_every,
        "validate-interval-updates": recipe.checkpoint_every,
        "save-interval": _NEVER,
        "validate-interval": _NEVER,
        "no-epoch-checkpoints": True,
        "keep-interval-updates": 1,
    }
    flags = (
        f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items() if value is not False
    )
    return [str(run.data), *flags]


def _stack(name: str, architecture: Architecture, layers: int) -> dict[str, object]:
    return {
        f"{name}-layers": layers,
        f"{name}-embed-dim": architecture.width,
        f"{name}-ffn-embed-dim": architecture.feed_forward,
        f"{name}-attention-heads": architecture.heads,
        f"{name}-normalize-before": architecture.pre_norm,
    }


def _translation(architecture: Architecture) -> dict[str, object]:
    return {
        "task": "translation",
        "arch": "transformer",
        "source-lang": "src",
        "target-lang": "tgt",
        "max-source-positions": architecture.max_positions,
        "max-target-positions": architecture.max_positions,
        "share-all-embeddings": architecture.tied == "all",
        "share-decoder-input-output-embed": architecture.tied != "none",
        **_stack("encoder", architecture, architecture.encoder_layers),
        **_stack("decoder", architecture, architecture.decoder_layers),
    }


def _language_model(architecture: Architecture) -> dict[str, object]:
    return {
        "task": "language_modeling",
        "arch": "transformer_lm",
        "sample-break-mode": "eos",  # one stored example a sample, whatever it holds
        "tokens-per-sample": architecture.max_positions,
        "decoder-input-dim": architecture.width,
        "decoder-output-dim": architecture.width,
        "share-decoder-input-output-embed": architecture.tied != "none",
        **_stack("decoder", architecture, architecture.decoder_layers),
    }


def _optimisation(recipe: Recipe, devices: int) -> dict[str, object]:
    accumulated = math.ceil(recipe.batch / (devices * _DEVICE_BATCH))
    schedule: dict[str, object] = (
        {"lr-scheduler": "polynomial_decay", "total-num-update": recipe.updates}
        if recipe.linear_decay
        else {"lr-scheduler": "inverse_sqrt"}
    )
    return {
        **schedule,
        "optimizer": "adam",
        "adam-betas": "(0.9,0.98)",
        "lr": recipe.learning_rate,
        "warmup-updates": max(recipe.warmup, 1),
        "max-update": recipe.updates,
        "distributed-world-size": devices,
        "max-tokens": math.ceil(recipe.batch / (devices * accumulated)),
        "update-freq": accumulated,
        "required-batch-size-multiple": 1,
        "dropout": recipe.dropout,
        "weight-decay": recipe.weight_decay,
        "clip-norm": recipe.clip_norm,
        "criterion": "label_smoothed_cross_entropy",
        "label-smoothing": recipe.label_smoothing,
    }
