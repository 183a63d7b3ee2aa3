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
    """Tied matrices are stored once, as `embedding`."""
    weights = {"embedding": state["decoder.embed_tokens.weight"]}
    if architecture.tied == "none":
        weights["output_weight"] = state["decoder.output_projection.weight"]
    if architecture.encoder_layers and architecture.tied != "all":
        weights["source_embedding"] = state["encoder.embed_tokens.weight"]
    for stack, layers in (("encoder", architecture.encoder_layers), ("decoder", architecture.decoder_layers)):
        for kind in ("weight", "bias"):
            if layers and architecture.pre_norm:
                weights[f"{stack}.norm.{kind}"] = state[f"{stack}.layer_norm.{kind}"]
            for layer in range(layers):
                weights.update(_layer(state, f"{stack}.layers.{layer}", kind))
    return {name: tensor.float().contiguous() for name, tensor in weights.items()}


def _layer(state: Mapping[str, Tensor], prefix: str, kind: str) -> Iterator[tuple[str, Tensor]]:
    for ours, parts in {**{ours: [theirs] for theirs, ours in _LAYER_NAMES.items()}, **_FUSED}.items():
        names = [f"{prefix}.{part}.{kind}" for part in parts]
        if names[0] in state:  # only a TM's decoder has cross-attention
            yield f"{prefix}.{ours}.{kind}", torch.cat([state[name] for name in names])
