"""Any Hugging Face encoder-decoder as the TM, or with h = 0 as its internal LM. Shapes: see `models.native.cache`."""

from collections.abc import Sequence
from inspect import signature
from typing import Any

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from docfuse.models.huggingface.network import Network
from docfuse.models.manifest import Framing
from docfuse.models.scorer import Decoding, Ids, Prediction, Prompt, pad


class Seq2SeqScorer:
    """Scores with transformers' own attention and cache. With `zero`, the encoder's outputs are all zero (h = 0)."""

    context = 0
    refills = False  # transformers keeps all rows at one position, so no sentence can join a running search

    def __init__(self, network: Network, framing: Framing, zero: bool = False) -> None:
        self.network, self.framing, self._zero = network, framing, zero
        self.kind, self.width = "zero" if zero else "model", network.width
        self.cache_bytes = 4 * 4 * self.width * network.module.config.num_hidden_layers

    def view(self, prompt: Prompt) -> Prompt:
        return Prompt(() if self._zero else prompt.source[-1:])

    def start(self, precision: str) -> Decoding:
        return _Decoding(self, precision)

    def force(self, prompts: Sequence[Prompt], targets: Sequence[Ids]) -> Prediction:
        before = self.framing.before_target
        tokens, _ = pad([(*before, *target) for target in targets], 0, self.network.device)
        hidden = self.decode(tokens, *self.encode(prompts, "fp32"), "fp32", use_cache=False).logits
        return Prediction(hidden[:, len(before) - 1 :].float(), self.network.output("fp32").over)

    def encode(self, prompts: Sequence[Prompt], precision: str) -> tuple[Tensor, Tensor]:
        """Return the encoder's states [G, S, D], and a mask [G, S] that is false for padding."""
        network, framing = self.network, self.framing
        if self._zero:
            zeros = network.weight.new_zeros(len(prompts), 1, self.width)
            return zeros, torch.ones_like(zeros[..., 0], dtype=torch.bool)
        distinct: dict[Ids, int] = {}
        rows = [distinct.setdefault(prompt.source[-1], len(distinct)) for prompt in prompts]
        tokens, real = pad([(*framing.before_source, *s, *framing.after_source) for s in distinct], 0, network.device)
        inputs = {"input_ids": network.their_ids[tokens], "attention_mask": real.long()}
        return network.states(precision, network.module.get_encoder(), **inputs)[0][rows], real[rows]

    def decode(self, tokens: Tensor, encoded: Tensor, real: Tensor, precision: str, **cache: Any) -> Any:
        source: dict[str, Any] = {"encoder_outputs": BaseModelOutput(encoded), "attention_mask": real.long()}
        return self.network.states(precision, decoder_input_ids=self.network.their_ids[tokens], **source, **cache)


class _Decoding:
    def __init__(self, scorer: Seq2SeqScorer, precision: str) -> None:
        self._scorer, self._precision, self._output = scorer, precision, scorer.network.output(precision)
        self._cache: Any = None
        # Versions of transformers differ in what they call the argument for the cache.
        self._name = "cache" if "cache" in signature(scorer.network.module.forward).parameters else "past_key_values"

    def step(self, rows: Tensor, tokens: Tensor, prompts: Sequence[Prompt]) -> Prediction:
        if prompts:
            assert not len(rows), "sentences cannot join a running search of this model"
            self._cache, (self._encoded, self._real) = None, self._scorer.encode(prompts, self._precision)
            self._owners = torch.arange(len(prompts), device=rows.device)
            tokens = rows.new_tensor([self._scorer.framing.before_target] * len(prompts))
        else:
            self._select(rows)
            tokens = tokens.long()[:, None]
        cache = {self._name: self._cache, "use_cache": True}
        found = self._scorer.decode(tokens, self._encoded, self._real, self._precision, **cache)
        self._cache = found.get("cache", found.get("past_key_values"))
        return Prediction(found.logits[:, -1].float().contiguous(), self._output.over, self._output)

    def _select(self, rows: Tensor) -> None:
        """Reorder the cache for the rows that go on. The source's part is copied only if a row changes sentence."""
        self._cache.self_attention_cache.reorder_cache(rows)
        if not torch.equal(owners := self._owners[rows], self._owners):
            self._cache.cross_attention_cache.reorder_cache(rows)
            self._owners, self._encoded, self._real = owners, self._encoded[rows], self._real[rows]
