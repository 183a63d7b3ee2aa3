"""Runs a Hugging Face causal LM on our cache, where rows need no padding and share their prefixes.

transformers lets a model's attention be replaced. Ours gets each layer's queries, keys and values, with their positions
already applied. Shapes: see `models.native.cache`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from docfuse.errors import UserError
from docfuse.models.foreign_ids import NEVER
from docfuse.models.huggingface.network import Network
from docfuse.models.native.cache import Cache
from docfuse.models.native.kernels.attention import Sight, attend, remember
from docfuse.models.native.kernels.linear import Linear
from docfuse.subwords.foreign import OFFSET
from docfuse.subwords.vocabulary import Vocabulary

_ATTENTION = "docfuse"


@dataclass
class _Pass:
    """What our attention needs during one forward pass. Each layer takes the next of the `stores`."""

    slots: Tensor
    past: Sight
    """The slots that each row attends to. A row appears once for each query head that shares a key head."""
    stores: Iterator[Tensor]


def _attention(module: Any, query: Tensor, key: Tensor, value: Tensor, mask: Any, **options: Any) -> Any:
    """Attend from queries [1, H, N, D/H] to the cache, and return [1, N, H, D/H].

    Keys and values may have fewer heads than the queries.
    """
    (_, heads, rows, size), shared = query.shape, key.size(1)
    reading: _Pass = options["docfuse_pass"]
    store = next(reading.stores)
    remember(store, reading.slots, torch.cat([key[0], value[0]]).transpose(0, 1).reshape(rows, -1))
    query = query[0] * ((options.get("scaling") or size**-0.5) * size**0.5)
    grouped = query.unflatten(0, (shared, -1)).permute(2, 1, 0, 3).reshape(-1, shared * size)
    mixed = attend(grouped, store, reading.past, shared)
    return mixed.view(rows, -1, shared, size).transpose(1, 2).reshape(1, rows, heads, size), None


AttentionInterface.register(_ATTENTION, _attention)


class CausalNetwork(Network):
    """A causal LM with our attention in place of its own.

    Each sentence is a line. The LM reads our end symbol as a line break, and predicts it with the summed probability of
    a line break and the text's end.
    """

    def __init__(self, module: Any, tokenizer: Any, vocabulary: Vocabulary) -> None:
        # The model's own scores for a probe are taken before its attention is replaced, for `_check`.
        text = "A short text, to see that all is as we think."
        probe = torch.tensor([tokenizer(text).input_ids], device=module.device)
        expected = module(probe).logits[0].float().log_softmax(dim=-1)
        super().__init__(module, vocabulary)
        config, self.symbols = module.config.get_text_config(), vocabulary.symbols
        breaks = [n for n in tokenizer("a\nb", add_special_tokens=False).input_ids if tokenizer.decode([n]) == "\n"]
        self.line_break = OFFSET + breaks[0] if breaks else None
        self.their_ids[self.symbols.bos] = tokenizer.eos_token_id if (bos := tokenizer.bos_token_id) is None else bos
        if breaks:
            self.their_ids[self.symbols.eos] = breaks[0]
        try:
            heads, self.layers = config.num_attention_heads, config.num_hidden_layers
            shared = getattr(config, "num_key_value_heads", None) or heads
            self.key_width = shared * (getattr(config, "head_dim", None) or config.hidden_size // heads)
            self.group = heads // shared
            module.set_attn_implementation(_ATTENTION)
            self._check(probe[0], expected)
        except (AssertionError, AttributeError, KeyError, RuntimeError, StopIteration, TypeError, ValueError) as error:
            kind = f"{config.name_or_path}: the attention or output layer of the kind '{config.model_type}'"
            raise UserError(f"{kind} is not supported; LMs built like Llama or GPT-2 are") from error

    def _check(self, tokens: Tensor, expected: Tensor) -> None:
        """Raise ValueError unless the model still gives its own `expected` scores with our attention.

        The last token runs in a pass of its own, which exposes any state that the model keeps outside its attention.
        """
        engine, slots = CausalEngine(self, "fp32"), torch.arange(len(tokens), device=self.device)
        caches, past = engine.caches(), Sight.of_runs(slots[:0], [])
        slots = caches[0].take(len(tokens), past)
        whole = Sight.of_runs(slots, [len(tokens)]).select(torch.zeros_like(slots))
        for part in (slice(0, -1), slice(-1, None)):
            past = Sight(whole.slots[part], torch.arange(1, len(tokens) + 1, device=self.device)[part])
            hidden = engine.decode(tokens[part] + OFFSET, slots[part], past, None, caches)
        found = engine.output.over(hidden)[0].log_softmax(dim=-1)[OFFSET : OFFSET + expected.size(1)]
        error = (found - expected[-1]).abs()[found > NEVER / 2]
        if not error.mean() < (1e-3 if self.weight.dtype == torch.float32 else 0.25):
            raise ValueError("other scores than the model's own")


class CausalEngine:
    """The counterpart of `native.engine.Engine` for a Hugging Face causal LM."""

    def __init__(self, network: CausalNetwork, precision: str) -> None:
        self.network, self.precision, self.device = network, precision, network.device
        self.output: Linear = network.output(precision)

    def caches(self) -> tuple[Cache, None]:
        network = self.network
        return Cache(network.layers, network.key_width, network.weight.dtype, self.device), None

    def decode(self, tokens: Tensor, slots: Tensor, past: Sight, source: Any, caches: tuple[Cache, Any]) -> Tensor:
        rows = torch.arange(len(tokens), device=self.device).repeat_interleave(self.network.group)
        inputs = {"input_ids": self.network.their_ids[tokens.long()][None], "position_ids": past.lengths[None] - 1}
        reading = _Pass(slots, past.select(rows), iter(caches[0].stores))
        found = self.network.states(self.precision, use_cache=False, docfuse_pass=reading, **inputs)
        return found.logits[0].float().contiguous()

    def logits(self, hidden: Tensor) -> Tensor:
        """Return the logits [..., V], with the line break's probability moved to the end symbol."""
        logits, eos = self.output.over(hidden), self.network.symbols.eos
        if (line_break := self.network.line_break) is not None:
            logits[..., eos] = torch.logaddexp(logits[..., eos], logits[..., line_break])
            logits[..., line_break] = NEVER
        return logits

    def logits_of(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Return the logit [N] of one token for each state, without computing those of the whole vocabulary."""
        network = self.network

        def of(ids: Tensor) -> Tensor:
            return (hidden * network.weight[ids]).sum(dim=1) + network.bias[ids]

        if network.line_break is None:
            return of(tokens)
        ending = torch.logaddexp(of(tokens), of(torch.full_like(tokens, network.line_break)))
        return torch.where(tokens == network.symbols.eos, ending, of(tokens))
