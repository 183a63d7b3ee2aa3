"""The model with which the second step of training begins, and the weights with which it ends."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from docfuse.errors import UserError
from docfuse.models.manifest import EXTENDED_FORMAT, Manifest, Sentences
from docfuse.models.native.folder import load_model, save_model, with_parts
from docfuse.models.native.transformer import Transformer


def write_start(folder: Path, tm: Path, described: Manifest) -> None:
    """Write a model folder with the TM's weights, and with fresh ones for what reads the context.

    It has the TM's shape, and everything else as `described`.
    """
    model = load_model(tm)
    if not model.manifest.is_sentence_level:
        raise UserError(f"{tm} reads context already, and `warm_start` needs a sentence-level TM")
    later = 0 if described.parts else described.context + bool(described.window and described.window.following)
    sentences = Sentences(later=later, separator=model.vocabulary.symbols.separator) if later else None
    own = {"max_positions": described.architecture.max_positions, "sentence_positions": sentences}
    manifest = described.model_copy(update={"architecture": model.manifest.architecture.model_copy(update=own)})

    torch.manual_seed(manifest.training.seed)
    plain = Transformer(manifest.architecture, len(model.vocabulary))
    plain.load_state_dict(model.network.state_dict(), strict=False)
    network = with_parts(plain, manifest) or plain
    if manifest.parts:
        added = sum(each.numel() for name, each in network.named_parameters() if not name.startswith("tm."))
        manifest = manifest.model_copy(update={"parts": manifest.parts.model_copy(update={"parameters": added})})
    if manifest.parts or sentences:
        manifest = manifest.model_copy(update={"format_version": EXTENDED_FORMAT})
    save_model(folder, manifest, model.vocabulary, network.state_dict())


def stored_weights(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Take a model folder's weights from the state of `plugin.Model`."""
    return {name.removeprefix("stored."): values.float() for name, values in state.items()}
