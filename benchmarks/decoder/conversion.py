"""Converts one of our translation models to CTranslate2's format."""

from pathlib import Path
from typing import Any

import torch
from ctranslate2.specs import TransformerSpec, common_spec
from torch import nn

from docfuse.models.native.folder import Model
from docfuse.models.native.transformer import Layer


def convert(model: Model, folder: Path) -> None:
    network, architecture = model.network, model.manifest.architecture
    activation = {"relu": "RELU", "gelu": "GELU", "silu": "SWISH"}[architecture.activation]
    spec = TransformerSpec.from_config(
        (architecture.encoder_layers, architecture.decoder_layers),
        architecture.heads,
        pre_norm=architecture.pre_norm,
        activation=getattr(common_spec.Activation, activation),
    )
    sinusoids = network.sinusoids(torch.arange(architecture.max_positions)).numpy()
    source = network.embedding if network.source_embedding is None else network.source_embedding
    spec.encoder.embeddings[0].weight, spec.decoder.embeddings.weight = source.numpy(), network.embedding.numpy()
    spec.decoder.projection.weight = network.output_matrix.numpy()
    if network.output_bias is not None:
        spec.decoder.projection.bias = network.output_bias.numpy()
    for theirs, ours in ((spec.encoder, network.encoder), (spec.decoder, network.decoder)):
        theirs.position_encodings.encodings = sinusoids
        if architecture.pre_norm:
            _copy(theirs.layer_norm, ours.norm)
        for layer_spec, layer in zip(theirs.layer, ours.layers, strict=True):
            assert isinstance(layer, Layer)
            _copy_layer(layer_spec, layer)

    names, symbols = [str(index) for index in range(len(model.vocabulary))], model.vocabulary.symbols
    spec.register_source_vocabulary(names)
    spec.register_target_vocabulary(names)
    for key in ("bos", "eos", "unk"):
        setattr(spec.config, f"{key}_token", str(getattr(symbols, key)))
    spec.config.decoder_start_token, spec.config.add_source_eos = str(symbols.start), True
    spec.validate()
    spec.optimize()
    folder.mkdir()
    spec.save(str(folder))


def _copy(spec: Any, module: nn.Module) -> None:
    names = ("weight", "bias") if isinstance(module, nn.Linear) else ("gamma", "beta")
    for name, parameter in zip(names, module.parameters(), strict=True):
        setattr(spec, name, parameter.numpy())


def _copy_layer(spec: Any, layer: Layer) -> None:
    pairs = [
        (spec.self_attention.layer_norm, layer.self_attention_norm),
        *zip(spec.self_attention.linear, layer.self_attention.children(), strict=True),
        (spec.ffn.layer_norm, layer.feed_forward_norm),
        (spec.ffn.linear_0, layer.expand),
        (spec.ffn.linear_1, layer.contract),
    ]
    if layer.cross_attention:
        pairs.append((spec.attention.layer_norm, layer.cross_attention_norm))
        pairs += zip(spec.attention.linear, layer.cross_attention.children(), strict=True)
    for pair in pairs:
        _copy(*pair)
