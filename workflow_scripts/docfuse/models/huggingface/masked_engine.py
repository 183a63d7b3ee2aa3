"""BERT, RoBERTa and XLM-R on our kernels, read from their files without transformers. Shapes: see `native.cache`.

The plain twin is `masked_module`. Here nothing is padded, the last layer runs only for the gaps, and the output layer
runs in full only for a gap whose normaliser is needed.
"""

import json
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import safe_open
from tokenizers import Tokenizer, normalizers
from torch import Tensor
from torch.nn import functional

from docfuse.models.huggingface.gaps import Masked, Pick
from docfuse.models.native.engine import flatten
from docfuse.models.native.kernels.attention import Sight, attend
from docfuse.models.native.kernels.linear import Linear

_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
_SIZES = ("num_hidden_layers", "num_attention_heads", "max_position_embeddings", "layer_norm_eps", "pad_token_id")


class _Family(NamedTuple):
    """What a family of models calls its parts."""

    body: str
    head: str
    head_dense: str
    head_norm: str
    mask: str
    tokenizers: tuple[str, ...]


_BERT = _Family("bert", "cls.predictions", "transform.dense", "transform.LayerNorm", "[MASK]", ("BertTokenizer",))
_ROBERTA = _Family("roberta", "lm_head", "dense", "layer_norm", "<mask>", ("RobertaTokenizer", "XLMRobertaTokenizer"))
_FAMILIES = {"bert": _BERT, "roberta": _ROBERTA, "xlm-roberta": _ROBERTA}


def fits(files: Path, config: dict[str, Any]) -> bool:
    """True if `MaskedEngine` can run this model. It reads only the settings and the names of the weights."""
    family = _FAMILIES.get(config.get("model_type", ""))
    if not (family and (files / _WEIGHTS).is_file() and (files / _TOKENIZER).is_file()):
        return False
    is_usual = config.get("hidden_act") == "gelu" and config.get("position_embedding_type") in (None, "absolute")
    is_stated = all(config.get(name) is not None for name in _SIZES) and not config.get("is_decoder")
    tokenizer = (_tokenizer_settings(files).get("tokenizer_class") or config.get("tokenizer_class") or "").removesuffix(
        "Fast"
    )
    needed = {f"{family.head}.{family.head_dense}.weight", f"{family.head}.bias"}
    needed |= set() if config.get("tie_word_embeddings", True) else {f"{family.head}.decoder.weight"}
    return is_usual and is_stated and tokenizer in ("", *family.tokenizers) and needed <= _names(files)


def _names(files: Path) -> set[str]:
    with safe_open(files / _WEIGHTS, "pt") as stored:
        return set(stored.keys())


def _tokenizer_settings(files: Path) -> dict[str, Any]:
    """A later file overrules an earlier one, as in transformers."""
    paths = (files / name for name in ("tokenizer_config.json", "special_tokens_map.json"))
    return {key: value for path in paths if path.is_file() for key, value in json.loads(path.read_bytes()).items()}


def _read_tokenizer(files: Path, family: _Family) -> tuple[Tokenizer, int]:
    """Return the tokenizer and the id of its mask."""
    tokenizer, settings = Tokenizer.from_file(str(files / _TOKENIZER)), _tokenizer_settings(files)
    if family is _BERT:  # transformers goes by these settings where tokenizer.json says otherwise
        tokenizer.normalizer = normalizers.BertNormalizer(
            handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
            strip_accents=settings.get("strip_accents"),
            lowercase=settings.get("do_lower_case", True),
        )
    mask = settings.get("mask_token") or family.mask
    if (index := tokenizer.token_to_id(mask if isinstance(mask, str) else mask["content"])) is None:
        raise ValueError("its tokenizer has no mask")
    return tokenizer, index


class _Weights:
    """Reads the weights by name. The file is mapped into memory, so only the parts that are used are paged in."""

    def __init__(self, files: Path, epsilon: float, device: torch.device) -> None:
        self._path, self._epsilon, self._device = files / _WEIGHTS, epsilon, device
        self.has = _names(files).__contains__

    def tensor(self, *names: str) -> Tensor:
        """The first of these that the file has. Each has a mapping of its own, whose pages go when it does."""
        with safe_open(self._path, "pt") as stored:
            return stored.get_tensor(next(filter(self.has, names), names[0])).to(self._device, torch.float32)

    def linear(self, precision: str, *names: str) -> Callable[..., Tensor]:
        """These layers side by side. Only their prepared weights are kept."""
        weight, bias = ([self.tensor(f"{name}.{part}") for name in names] for part in ("weight", "bias"))
        return Linear(torch.cat(weight) if len(names) > 1 else weight[0], torch.cat(bias), precision).product

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        """The first BERT models call its parts gamma and beta."""
        weight, bias = self.tensor(f"{name}.weight", f"{name}.gamma"), self.tensor(f"{name}.bias", f"{name}.beta")
        return partial(
            functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=self._epsilon
        )


class _Layer:
    def __init__(self, weights: _Weights, name: str, heads: int, precision: str) -> None:
        linear, self.heads = partial(weights.linear, precision), heads
        self.query = linear(f"{name}.attention.self.query")
        self.key_value = linear(f"{name}.attention.self.key", f"{name}.attention.self.value")
        self.output = linear(f"{name}.attention.output.dense")
        self.attention_norm = weights.norm(f"{name}.attention.output.LayerNorm")
        self.expand, self.contract = linear(f"{name}.intermediate.dense"), linear(f"{name}.output.dense")
        self.feed_forward_norm = weights.norm(f"{name}.output.LayerNorm")

    def __call__(self, x: Tensor, every_row: Tensor, sight: Sight) -> Tensor:
        """Return the next states of the rows `x`, which attend to those of `every_row` that their `sight` lists."""
        mixed = attend(self.query(x), self.key_value(every_row), sight, self.heads)
        x = self.attention_norm(self.output(mixed, residual=x))
        return self.feed_forward_norm(self.contract(functional.gelu(self.expand(x)), residual=x))


class MaskedEngine:
    """A `gaps.Filler` for a model that `fits`. The precision applies to its layers, and its head is always in fp32."""

    def __init__(self, files: Path, config: dict[str, Any], device: torch.device, precision: str) -> None:
        family, weights = _FAMILIES[config["model_type"]], _Weights(files, config["layer_norm_eps"], device)
        self.tokenizer, self.mask = _read_tokenizer(files, family)
        self.positions, self._device = config["max_position_embeddings"], device
        inputs, head = f"{family.body}.embeddings", family.head
        words, first = f"{inputs}.word_embeddings.weight", 0 if family is _BERT else config["pad_token_id"] + 1
        self._words, self._norm = weights.tensor(words), weights.norm(f"{inputs}.LayerNorm")
        self._type = weights.tensor(f"{inputs}.token_type_embeddings.weight")[0]
        self._places = weights.tensor(f"{inputs}.position_embeddings.weight")[first:]
        names = (f"{family.body}.encoder.layer.{number}" for number in range(config["num_hidden_layers"]))
        self._layers = [_Layer(weights, name, config["num_attention_heads"], precision) for name in names]
        self._dense = weights.linear("fp32", f"{head}.{family.head_dense}")
        self._head_norm = weights.norm(f"{head}.{family.head_norm}")
        self._output = (
            weights.tensor(f"{head}.decoder.weight") if weights.has(f"{head}.decoder.weight") else self._words
        )
        self._bias = weights.tensor(f"{head}.decoder.bias", f"{head}.bias")

    @torch.no_grad()
    def scores(self, batch: Sequence[Masked], picks: Sequence[Pick]) -> list[float]:
        hidden = self._head_norm(functional.gelu(self._dense(self._gap_states(batch))))
        gaps, subwords = [pick.gap for pick in picks], [pick.subword for pick in picks]
        logits = (hidden[gaps] * self._output[subwords]).sum(dim=1) + self._bias[subwords]
        normalisers = hidden.new_zeros(len(hidden))
        if needed := sorted({pick.gap for pick in picks if pick.is_normalised}):
            normalisers[needed] = functional.linear(hidden[needed], self._output, self._bias).logsumexp(dim=1)
        is_normalised = torch.tensor([pick.is_normalised for pick in picks], device=self._device)
        return (logits - normalisers[gaps] * is_normalised).tolist()

    def _gap_states(self, batch: Sequence[Masked]) -> Tensor:
        """Return the last layer's states [gaps, D], for each input's gaps in turn."""
        tokens, owners, positions = flatten([masked.ids for masked in batch], self._device)
        lengths = [len(masked.ids) for masked in batch]
        sight = Sight.of_runs(torch.arange(len(tokens), device=self._device), lengths).select(owners)
        x = self._norm(self._words[tokens] + self._type + self._places[positions])
        for layer in self._layers[:-1]:
            x = layer(x, x, sight)
        starts = accumulate(lengths, initial=0)
        gaps = tokens.new_tensor(
            [start + gap for masked, start in zip(batch, starts, strict=False) for gap in masked.gaps]
        )
        return self._layers[-1](x[gaps], x, sight.select(gaps))
