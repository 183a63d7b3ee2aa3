"""Converts a Hugging Face translation model to our transformer where that can represent it, so our engine runs it."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from docfuse.models.foreign_ids import output_bias, reordered
from docfuse.models.huggingface import fairseq_like, hub, t5
from docfuse.models.manifest import Architecture
from docfuse.subwords.vocabulary import Vocabulary

_FAMILIES = {"marian": fairseq_like, "m2m_100": fairseq_like, "t5": t5, "mt5": t5}


def fits(config: Any) -> bool:
    """True if the model can be converted. Any other runs in transformers."""
    return config.is_encoder_decoder and config.model_type in _FAMILIES and _FAMILIES[config.model_type].fits(config)


def convert(files: Path, vocabulary: Vocabulary) -> tuple[Architecture, dict[str, Tensor]]:
    """Return the shape and the weights of our transformer, with the subwords in the order of our ids."""
    module = hub.load_module("AutoModelForSeq2SeqLM", files, torch.device("cpu"))
    architecture, weights = _FAMILIES[module.config.model_type].convert(module)
    bias = weights.get("output_bias", torch.zeros(len(weights["embedding"])))
    weights["output_bias"] = output_bias(bias, vocabulary)
    for name in {"embedding", "source_embedding", "output_weight"} & set(weights):
        weights[name] = reordered(weights[name], vocabulary)
    return architecture, {name: values.contiguous() for name, values in weights.items()}
