"""Converts Marian (OPUS-MT), M2M100 and NLLB models to our own transformer. Their weights have fairseq's names."""

from typing import Any

from torch import Tensor

from docfuse.models.fairseq.weights import convert_weights
from docfuse.models.manifest import Architecture

_ACTIVATIONS: dict[str, Any] = {"relu": "relu", "gelu": "gelu", "silu": "silu", "swish": "silu"}


def fits(config: Any) -> bool:
    """True if our transformer can represent this model."""
    sizes = [(config.encoder_attention_heads, config.decoder_attention_heads)]
    sizes.append((config.encoder_ffn_dim, config.decoder_ffn_dim))
    is_tied = getattr(config, "share_encoder_decoder_embeddings", True) and config.tie_word_embeddings
    is_usual = is_tied and config.scale_embedding and config.d_model % 2 == 0
    is_usual &= config.model_type == "marian" or config.pad_token_id == 1  # M2M100 counts positions from its padding
    return bool(is_usual and config.activation_function in _ACTIVATIONS and all(a == b for a, b in sizes))


def convert(module: Any) -> tuple[Architecture, dict[str, Tensor]]:
    config, is_marian = module.config, module.config.model_type == "marian"
    architecture = Architecture(
        width=config.d_model,
        heads=config.decoder_attention_heads,
        feed_forward=config.decoder_ffn_dim,
        encoder_layers=config.encoder_layers,
        decoder_layers=config.decoder_layers,
        pre_norm=not is_marian,
        tied="all",
        max_positions=config.max_position_embeddings,
        activation=_ACTIVATIONS[config.activation_function],
        first_position=0 if is_marian else 2,
        output_bias=True,
        sinusoids="marian" if is_marian else "fairseq",
    )
    weights = convert_weights(module.model.state_dict(), architecture)
    return architecture, weights | ({"output_bias": module.final_logits_bias[0]} if is_marian else {})
