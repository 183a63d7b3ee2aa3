"""Converts a model of the T5 family (T5, Flan-T5, mT5, MADLAD-400) to our own transformer."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from docfuse.models.manifest import Architecture, Buckets

_ACTIVATIONS: dict[str, Any] = {"relu": "relu", "gelu": "gelu", "gelu_new": "gelu_tanh", "silu": "silu"}


def fits(config: Any) -> bool:
    """True if our transformer can represent this model."""
    return config.dense_act_fn in _ACTIVATIONS


def convert(module: Any) -> tuple[Architecture, dict[str, Tensor]]:
    config = module.config
    source, target = (stack.embed_tokens.weight for stack in (module.encoder, module.decoder))
    is_tied = torch.equal(source, target)
    architecture = Architecture(
        width=config.d_model,
        heads=config.num_heads,
        head_size=config.d_kv,
        feed_forward=config.d_ff,
        encoder_layers=config.num_layers,
        decoder_layers=config.num_decoder_layers,
        pre_norm=True,
        tied="inputs" if is_tied else "none",
        activation=_ACTIVATIONS[config.dense_act_fn],
        gated=config.is_gated_act,
        output_bias=True,
        rms_epsilon=config.layer_norm_epsilon,
        relative_positions=Buckets(
            count=config.relative_attention_num_buckets, reach=config.relative_attention_max_distance
        ),
    )
    weights = {"embedding": target} | ({} if is_tied else {"source_embedding": source})
    for name in ("encoder", "decoder"):
        weights |= {f"{name}.{part}": values for part, values in _stack(getattr(module, name), config)}
    weights["output_weight"], sizes = _levelled(module.lm_head.weight)
    scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1
    weights["decoder.norm.weight"] = weights["decoder.norm.weight"] * sizes * scale
    return architecture, weights | {"state_sizes": sizes}


def _levelled(output: Tensor) -> tuple[Tensor, Tensor]:
    """Return the output layer [V, D] with columns of mean 0 and size 1, and the sizes [D] that its input must take on.

    All of T5's subwords share a few huge weights, which would use up the levels of int8. Removing what they share
    moves every logit by the same amount, so the probabilities stay as they are.
    """
    centred = output - output.mean(dim=0)
    sizes = centred.std(dim=0).clamp(min=1e-12)
    return centred.div_(sizes), sizes


def _stack(stack: Any, config: Any) -> Iterator[tuple[str, Tensor]]:
    yield "norm.weight", stack.final_layer_norm.weight
    yield "positions.weight", stack.block[0].layer[0].SelfAttention.relative_attention_bias.weight
    for index, block in enumerate(stack.block):
        for name, weight in _layer(block.layer, config):
            yield f"layers.{index}.{name}.weight", weight
            if weight.dim() == 2:
                yield f"layers.{index}.{name}.bias", weight.new_zeros(len(weight))


def _layer(parts: Any, config: Any) -> Iterator[tuple[str, Tensor]]:
    """T5 does not divide the attention's scores by the root of a head's size, so its queries are multiplied by that."""
    root, own, dense = config.d_kv**0.5, parts[0].SelfAttention, parts[-1].DenseReluDense
    yield "self_attention_norm", parts[0].layer_norm.weight
    yield "self_attention.query_key_value", torch.cat([root * own.q.weight, own.k.weight, own.v.weight])
    yield "self_attention.output", own.o.weight
    if cross := getattr(parts[1], "EncDecAttention", None):
        yield "cross_attention_norm", parts[1].layer_norm.weight
        yield "cross_attention.query", root * cross.q.weight
        yield "cross_attention.key_value", torch.cat([cross.k.weight, cross.v.weight])
        yield "cross_attention.output", cross.o.weight
    yield "feed_forward_norm", parts[-1].layer_norm.weight
    yield "expand", (dense.wi_0 if config.is_gated_act else dense.wi).weight
    if config.is_gated_act:
        yield "gate", dense.wi_1.weight
    yield "contract", dense.wo.weight
