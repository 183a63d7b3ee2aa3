"""A Marian (OPUS-MT) model as our own transformer."""

from typing import Any

from docfuse.errors import UserError
from docfuse.models.fairseq.weights import convert_weights
from docfuse.models.foreign_ids import output_bias, reordered
from docfuse.models.manifest import Architecture
from docfuse.models.native.transformer import Transformer
from docfuse.subwords.vocabulary import Vocabulary

_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "silu": "silu", "swish": "silu"}


def fits(config: Any) -> bool:
    """Any other runs in transformers."""
    sizes = [(config.encoder_attention_heads, config.decoder_attention_heads)]
    sizes.append((config.encoder_ffn_dim, config.decoder_ffn_dim))
    is_usual = config.scale_embedding and config.share_encoder_decoder_embeddings and config.tie_word_embeddings
    return bool(is_usual and config.activation_function in _ACTIVATIONS and all(a == b for a, b in sizes))


def convert(module: Any, vocabulary: Vocabulary) -> Transformer:
    config = module.config
    architecture = Architecture.model_validate(
        {
            **{
                "width": config.d_model,
                "heads": config.decoder_attention_heads,
                "feed_forward": config.decoder_ffn_dim,
            },
            **{"encoder_layers": config.encoder_layers, "decoder_layers": config.decoder_layers, "pre_norm": False},
            **{"max_positions": config.max_position_embeddings, "first_position": 0, "sinusoids": "marian"},
            **{"activation": _ACTIVATIONS[config.activation_function], "tied": "all", "output_bias": True},
        }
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
