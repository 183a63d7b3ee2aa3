"""Runs a Hugging Face causal LM on our cache, where rows need no padding and share their prefixes.

transformers lets a model's attention be replaced. Ours gets each layer's queries, keys and values, with their positions
already applied. Shapes: see `models.native.cache`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from transformers import AttentionInterface

from docfuse.errors import UserError
from docfuse.models.foreign_ids import NEVER
from docfuse.models.huggingface.line_ends import LineEnds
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
    mixed = attend(grouped, store, reading.past, shared, options.get("softcap"))
    return mixed.view(rows, -1, shared, size).transpose(1, 2).reshape(1, rows, heads, size), None


AttentionInterface.register(_ATTENTION, _attention)


class _InFp32(TorchFunctionMode):
    """Runs a model of half precision in fp32, by converting each weight only while an operation uses it."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        def widened(value: Any) -> Any:
            is_half = isinstance(value, Tensor) and value.dtype in (torch.float16, torch.bfloat16)
            return value.float() if is_half else value

        return func(*map(widened, args), **{name: widened(value) for name, value in (kwargs or {}).items()})


class CausalNetwork(Network):
    """A causal LM with our attention in place of its own.

    Each sentence is a line. The LM reads our end symbol as a line break, and predicts it with the summed probability of
    a line break and the text's end. `line_ends` has the tokens that hold a line break and more.
    """

    def __init__(self, module: Any, tokenizer: Any, vocabulary: Vocabulary) -> None:
        # The model's own scores for a probe are taken before its attention is replaced, for `_check`.
        text = "A short text, to see that all is as we think."
        probe = torch.tensor([tokenizer(text).input_ids], device=module.device)
        with _InFp32():
            expected = module(probe).logits[0].log_softmax(dim=-1)
        super().__init__(module, vocabulary)
        config, self.symbols = module.config.get_text_config(), vocabulary.symbols
        breaks = [n for n in tokenizer("a\nb", add_special_tokens=False).input_ids if tokenizer.decode([n]) == "\n"]
        self.ends = LineEnds(vocabulary, tokenizer, OFFSET + breaks[0] if breaks else None, self.device)
        # Without its output layer, the model would put the cap of its logits on the hidden states.
        self.cap: float | None = getattr(config, "final_logit_softcapping", None)
        if self.cap:
            config.final_logit_softcapping = None
        self.their_ids[self.symbols.bos] = tokenizer.eos_token_id if (bos := tokenizer.bos_token_id) is None else bos
        if breaks:
            self.their_ids[self.symbols.eos] = breaks[0]
        try:
            heads, self.layers = config.num_attention_heads, config.num_hidden_layers
            shared = getattr(config, "num_key_value_heads", None) or heads
            self.key_width = shared * (getattr(config, "head_dim", None) or config.hidden_size // heads)
            self.group = heads // shared
            module.set_attn_implementation(_ATTENTION)
            with _InFp32():  # the noise of half precision would hide a real difference
                self._check(probe[0], expected)
        except (AssertionError, AttributeError, KeyError, RuntimeError, StopIteration, TypeError, ValueError) as error:
            kind = f"{config.name_or_path}: the attention or output layer of the kind '{config.model_type}'"
            raise UserError(f"{kind} is not supported; LMs built like Llama or GPT-2 are") from error

    def output(self, precision: str) -> Linear:
        """The output layer is never in half precision, which would round a logit of 20 by up to 0.06."""
        return self._linear(self.weight, self.bias, "int8" if self._resolved(precision) == "int8" else "fp32")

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
        found = engine.raw_logits(hidden)[0].log_softmax(dim=-1)[OFFSET : OFFSET + expected.size(1)]
        error = (found - expected[-1]).abs()[found > NEVER / 2]
        if not error.mean() < 1e-3:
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

    def raw_logits(self, hidden: Tensor) -> Tensor:
        """Return the LM's own logits [..., V]."""
        return self._capped(self.output.over(hidden))

    def logits(self, states: Tensor) -> Tensor:
        """Return the logits [..., V], in which only the end symbol ends a line. `states` come from `with_gains`."""
        ends = self.network.ends
        hidden, gain = (states[..., :-1], states[..., -1]) if ends.exist else (states, None)
        return ends.merged(self.raw_logits(hidden), gain)

    def with_gains(self, hidden: Tensor, before: Tensor, tokens: Tensor) -> Tensor:
        """Return the states [N, D] with their last token's gain as one more column, if the LM has joined tokens.

        The first M states come from reading `tokens` [M] after the states `before` [M, D]. The others have no gain.
        """
        if not self.network.ends.exist:
            return hidden
        gains = functional.pad(self.gains(before, tokens), (0, len(hidden) - len(before)))
        return torch.cat([hidden, gains[:, None]], dim=1)

    def gains(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Return the gain [N] of one token for each state; see `line_ends`."""
        ends = self.network.ends
        joined = self._among(hidden, ends.joined).masked_fill(ends.stems != tokens[:, None], -torch.inf)
        return functional.softplus(joined.logsumexp(dim=1) - self.logits_of(hidden, tokens))

    def logits_of(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """Return the logit [N] of one token for each state, without computing those of the whole vocabulary."""
        network = self.network
        own = self._capped((hidden * network.weight[tokens]).sum(dim=1) + network.bias[tokens])
        ending = torch.logaddexp(own, self._among(hidden, network.ends.breaks).logsumexp(dim=1))
        return torch.where(tokens == network.symbols.eos, ending, own)

    def _among(self, hidden: Tensor, ids: Tensor) -> Tensor:
        return self._capped(functional.linear(hidden, self.network.weight[ids].float(), self.network.bias[ids]))

    def _capped(self, logits: Tensor) -> Tensor:
        cap = self.network.cap
        return torch.where(logits > NEVER / 2, cap * (logits / cap).tanh(), logits) if cap else logits
