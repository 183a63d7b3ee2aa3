"""Renames and stacks a fairseq checkpoint's weights into those of our transformer."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from docfuse.models.manifest import Architecture

# For each module of our layers, the fairseq modules that it is made from. Projections that read the same input are
# stacked, so that they take one matrix product.
_LAYER_NAMES = {
    "self_attention.output": ["self_attn.out_proj"],
    "self_attention_norm": ["self_attn_layer_norm"],
    "cross_attention.query": ["encoder_attn.q_proj"],
    "cross_attention.output": ["encoder_attn.out_proj"],
    "cross_attention_norm": ["encoder_attn_layer_norm"],
    "expand": ["fc1"],
    "contract": ["fc2"],
    "feed_forward_norm": ["final_layer_norm"],
    "self_attention.query_key_value": [f"self_attn.{part}_proj" for part in "qkv"],
    "cross_attention.key_value": [f"encoder_attn.{part}_proj" for part in "kv"],
}


def convert_weights(state: Mapping[str, Tensor], architecture: Architecture) -> dict[str, Tensor]:
    names = fairseq_names(architecture)
    return {name: torch.cat([state[part] for part in parts]).float() for name, parts in names.items()}


def fairseq_names(architecture: Architecture) -> dict[str, list[str]]:
    """Map each of our weights to the fairseq weights that are stacked to make it.

    Tied matrices are stored once, as `embedding`.
    """
    names = {"embedding": ["decoder.embed_tokens.weight"]}
    if architecture.tied == "none":
        names["output_weight"] = ["decoder.output_projection.weight"]
    if architecture.encoder_layers and architecture.tied != "all":
        names["source_embedding"] = ["encoder.embed_tokens.weight"]
    for stack, layers in (("encoder", architecture.encoder_layers), ("decoder", architecture.decoder_layers)):
        crosses = stack == "decoder" and architecture.encoder_layers > 0
        for kind in ("weight", "bias"):
            if layers and architecture.pre_norm:
                names[f"{stack}.norm.{kind}"] = [f"{stack}.layer_norm.{kind}"]
            for layer in range(layers):
                names.update(_layer(f"{stack}.layers.{layer}", kind, crosses))
    return names


def _layer(prefix: str, kind: str, crosses: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield one layer's part of `fairseq_names`. `kind` is weight or bias; `crosses` adds the cross-attention."""
    for ours, parts in _LAYER_NAMES.items():
        if crosses or not ours.startswith("cross_attention"):
            yield f"{prefix}.{ours}.{kind}", [f"{prefix}.{part}.{kind}" for part in parts]
