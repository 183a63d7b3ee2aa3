"""Converts a Marian (OPUS-MT) model to our own transformer, so that our engine decodes it."""

from typing import Any

from docfuse.errors import UserError
from docfuse.models.fairseq.weights import convert_weights
from docfuse.models.foreign_ids import output_bias, reordered
from docfuse.models.manifest import Architecture
from docfuse.models.native.transformer import Transformer
from docfuse.subwords.vocabulary import Vocabulary

_ACTIVATIONS: dict[str, Any] = {"relu": "relu", "gelu": "gelu", "silu": "silu", "swish": "silu"}


def fits(config: Any) -> bool:
    """True if our transformer can represent this Marian model. One that it cannot runs in transformers."""
    sizes = [(config.encoder_attention_heads, config.decoder_attention_heads)]
    sizes.append((config.encoder_ffn_dim, config.decoder_ffn_dim))
    is_usual = config.scale_embedding and config.share_encoder_decoder_embeddings and config.tie_word_embeddings
    return bool(is_usual and config.activation_function in _ACTIVATIONS and all(a == b for a, b in sizes))


def convert(module: Any, vocabulary: Vocabulary) -> Transformer:
    config = module.config
    architecture = Architecture(
        width=config.d_model,
        heads=config.decoder_attention_heads,
        feed_forward=config.decoder_ffn_dim,
        encoder_layers=config.encoder_layers,
        decoder_layers=config.decoder_layers,
        pre_norm=False,
        tied="all",
        max_positions=config.max_position_embeddings,
        activation=_ACTIVATIONS[config.activation_function],
        first_position=0,
        output_bias=True,
        sinusoids="marian",
    )
    weights = convert_weights(module.model.state_dict(), architecture)  # transformers kept fairseq's names
    weights["embedding"] = reordered(weights["embedding"], vocabulary)
    weights["output_bias"] = output_bias(module.final_logits_bias[0], vocabulary)
    network = Transformer(architecture, len(vocabulary))
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise UserError(f"{config.name_or_path}: its weights do not match its config.json") from error
    return network.requires_grad_(False)
