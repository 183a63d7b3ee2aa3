"""From a fairseq checkpoint's weights to a model folder's."""

from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from docfuse.models.manifest import Architecture

_LAYER_NAMES = {
    "self_attn.out_proj": "self_attention.output",
    "self_attn_layer_norm": "self_attention_norm",
    "encoder_attn.q_proj": "cross_attention.query",
    "encoder_attn.out_proj": "cross_attention.output",
    "encoder_attn_layer_norm": "cross_attention_norm",
    "fc1": "expand",
    "fc2": "contract",
    "final_layer_norm": "feed_forward_norm",
}
# Projections of one input become one matrix product.
_FUSED = {
    "self_attention.query_key_value": [f"self_attn.{part}_proj" for part in "qkv"],
    "cross_attention.key_value": [f"encoder_attn.{part}_proj" for part in "kv"],
}


def convert_weights(state: Mapping[str, Tensor], architecture: Architecture) -> dict[str, Tensor]:
    names = fairseq_names(architecture)
    return {name: torch.cat([state[part] for part in parts]).float() for name, parts in names.items()}


def fairseq_names(architecture: Architecture) -> dict[str, list[str]]:
    """For each of our weights, those of fairseq's that it stacks. Tied matrices are stored once, as `embedding`."""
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
    for ours, parts in {**{ours: [theirs] for theirs, ours in _LAYER_NAMES.items()}, **_FUSED}.items():
        if crosses or not ours.startswith("cross_attention"):
            yield f"{prefix}.{ours}.{kind}", [f"{prefix}.{part}.{kind}" for part in parts]
