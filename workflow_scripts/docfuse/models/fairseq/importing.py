"""Converts a user's fairseq translation model to a model folder, without fairseq and without running its pickles."""

import argparse
import pickle
from collections import OrderedDict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor

from docfuse.errors import UserError
from docfuse.formats.plumbing.text import read_lines
from docfuse.models.fairseq.weights import convert_weights, fairseq_names
from docfuse.models.foreign_ids import output_bias, reordered
from docfuse.models.imports import FairseqModel
from docfuse.models.manifest import Architecture, Manifest, Training
from docfuse.models.native.folder import save_model
from docfuse.subwords.foreign import foreign_table, foreign_vocabulary
from docfuse.subwords.vocabulary import Foreign

_SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
_BOOKKEEPING = ("version", "_float_tensor", "embed_tokens.weight", "output_projection.weight")
_UNSUPPORTED = ("no_scale_embedding", "no_token_positional_embeddings", "cross_self_attention")


class _Inert(dict):
    """A harmless stand-in for every class or function that a checkpoint names and that the import does not need."""

    def __init__(self, *arguments: Any, **options: Any) -> None: ...

    def __setstate__(self, state: Any) -> None: ...

    def extend(self, items: Any) -> None: ...

    append = extend


class _Unpickler(pickle.Unpickler):
    """Builds tensors and plain containers only, so that a checkpoint cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        known = {
            ("argparse", "Namespace"): argparse.Namespace,
            ("collections", "OrderedDict"): OrderedDict,
            ("torch._utils", "_rebuild_tensor_v2"): torch._utils._rebuild_tensor_v2,
        }
        return known.get((module, name), _Inert)


def _load(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """Return the checkpoint's weights and its model's settings."""
    reader = SimpleNamespace(__name__="inert", Unpickler=_Unpickler, load=lambda *a, **k: _Unpickler(*a, **k).load())
    try:
        checkpoint = torch.load(path, map_location="cpu", pickle_module=reader, weights_only=False)
        config = checkpoint.get("cfg") or {}
        parts = [checkpoint.get("args"), config.get("criterion"), config.get("model")]
        settings = {k: v for part in parts if part for k, v in getattr(part, "__dict__", part).items()}
        return checkpoint["model"], settings
    except (AttributeError, EOFError, KeyError, RuntimeError, TypeError, ValueError, pickle.UnpicklingError) as error:
        raise UserError(f"{path} is not a fairseq checkpoint, or is damaged") from error


def _architecture(path: Path, state: dict[str, Tensor], settings: dict[str, Any]) -> Architecture:
    """Read the architecture from the settings and weights, and refuse anything but the plain transformer."""

    def both(name: str) -> Any:
        """Return a setting that the encoder and the decoder must share."""
        values = [settings.get(f"{side}_{name}", settings.get(side, {}).get(name)) for side in ("encoder", "decoder")]
        if values[0] is None or values[0] != values[1]:
            raise UserError(f"{path} must be a `transformer` whose encoder and decoder have the same {name}")
        return values[0]

    sizes = {"width": both("embed_dim"), "heads": both("attention_heads"), "feed_forward": both("ffn_embed_dim")}
    for side in ("encoder", "decoder"):
        sizes[f"{side}_layers"] = sum(name.startswith(side) and name.endswith("fc1.bias") for name in state)
    sizes["max_positions"] = min(settings.get(f"max_{side}_positions") or 1024 for side in ("source", "target"))
    activation = settings.get("activation_fn", "relu")
    unsupported = [name for name in _UNSUPPORTED if settings.get(name)]
    if activation not in ("relu", "gelu"):
        unsupported.append(activation)
    if not unsupported:
        architecture = Architecture(
            **sizes, pre_norm=both("normalize_before"), activation=activation, tied="none", output_bias=True
        )
        used = {part for parts in fairseq_names(architecture).values() for part in parts}
        unsupported = [name for name in used ^ state.keys() if not name.endswith(_BOOKKEEPING)]
    if unsupported:
        raise UserError(f"{path} differs from the plain transformer in {min(unsupported)}, which is not supported")
    return architecture


def _pieces(path: Path, rows: int) -> list[str]:
    """Return the subwords of a fairseq dictionary by id, checked against the embedding's number of `rows`."""
    pieces = [*_SPECIAL, *(line.removesuffix(" #fairseq:overwrite").rpartition(" ")[0] for line in read_lines(path))]
    if len(pieces) != rows:
        raise UserError(f"{path} gives {len(pieces)} subwords but the model has {rows}; name its own dictionary")
    return pieces


def _subwords(path: Path, pieces: list[str]) -> bytes:
    """Return the bytes of a SentencePiece model, after checking that it knows most of the dictionary's `pieces`."""
    try:
        processor = SentencePieceProcessor(model_proto=(model := path.read_bytes()))
    except RuntimeError as error:
        raise UserError(f"{path} is not a SentencePiece model; other kinds of subwords are not supported") from error
    if sum(processor.piece_to_id(piece) != processor.unk_id() for piece in pieces) < 0.9 * len(pieces) - 16:
        raise UserError(f"{path} lacks many of the dictionary's subwords; name the model that cut the training text")
    return model


def import_fairseq(given: FairseqModel, languages: tuple[str, str], folder: Path) -> None:
    """Write the checkpoint as a model folder with one joint vocabulary."""
    state, settings = _load(given.fairseq)
    architecture = _architecture(given.fairseq, state, settings)
    state.setdefault("decoder.output_projection.weight", state["decoder.embed_tokens.weight"])
    weights = convert_weights(state, architecture)
    target = _pieces(given.dictionary, len(weights["embedding"]))
    source = _pieces(given.source_dictionary or given.dictionary, len(weights["source_embedding"]))
    # Subwords that only the source dictionary has come last, and are barred from translations.
    pieces = [*target, *sorted(set(source) - set(target))]
    barred = [n for n, piece in enumerate(pieces) if n < len(_SPECIAL) or n >= len(target) or "madeupword" in piece]
    table = foreign_table(pieces, Foreign(library="sentencepiece", end=2, unknown=3, barred=barred))
    models = _subwords(given.subwords, target), _subwords(given.source_subwords or given.subwords, source)
    vocabulary = foreign_vocabulary(table, *models)

    rows = {piece: index for index, piece in enumerate(source)}
    weights["source_embedding"] = weights["source_embedding"][[rows.get(piece, 3) for piece in pieces]]
    for name in ("embedding", "source_embedding", "output_weight"):
        weights[name] = reordered(weights[name], vocabulary)
    weights["output_bias"] = output_bias(torch.zeros(len(target)), vocabulary)
    manifest = Manifest(
        source_language=languages[0],
        target_language=languages[1],
        context=0,
        architecture=architecture,
        training=Training(seed=settings.get("seed") or 0, label_smoothing=settings.get("label_smoothing") or 0),
        vocabulary=table,
    )
    save_model(folder, manifest, vocabulary, weights)
