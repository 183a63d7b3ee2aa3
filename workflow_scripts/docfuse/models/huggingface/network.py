"""Wraps a transformers model: its output layer is taken off, and on a CPU its linear layers use our kernels."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from docfuse.models.foreign_ids import output_bias, reordered, their_ids
from docfuse.models.native.kernels.linear import Linear, resolve_precision
from docfuse.subwords.vocabulary import Vocabulary

_HALF = {torch.float16: "fp16", torch.bfloat16: "bf16"}


class Network:
    """A transformers model that returns hidden states, with its output layer held apart in the order of our ids."""

    def __init__(self, module: Any, vocabulary: Vocabulary) -> None:
        self.module, self.device, head = module, module.device, module.get_output_embeddings()
        self.their_ids = their_ids(vocabulary).to(self.device)
        bias = head.weight.new_zeros(len(head.weight)) if head.bias is None else head.bias
        if hasattr(module, "final_logits_bias"):
            bias, module.final_logits_bias = bias + module.final_logits_bias[0], bias.new_zeros(1, 1)
        self.weight, self.bias = reordered(head.weight, vocabulary), output_bias(bias, vocabulary)
        self.width = self.weight.size(1)
        module.set_output_embeddings(nn.Identity())  # its `logits` are now the states that the output layer reads
        self._precision, self._linears = "fp32", dict[tuple[int, str], Linear]()
        if self.device.type == "cpu":
            for linear in (part for part in module.modules() if type(part) is nn.Linear):
                linear.forward = partial(self._multiply, linear.weight, linear.bias)  # type: ignore[method-assign]

    def output(self, precision: str) -> Linear:
        return self._linear(self.weight, self.bias, self._resolved(precision))

    def states(self, precision: str, part: nn.Module | None = None, /, **inputs: Any) -> Any:
        """Run the model, or one `part` of it such as the encoder, and return its outputs."""
        self._precision = self._resolved(precision)
        with torch.no_grad():
            return (self.module if part is None else part)(**inputs)

    def _resolved(self, precision: str) -> str:
        return _HALF.get(self.weight.dtype) or resolve_precision(precision, self.device)

    def _linear(self, weight: Tensor, bias: Tensor | None, precision: str) -> Linear:
        if (key := (id(weight), precision)) not in self._linears:
            self._linears[key] = Linear(weight, bias, precision)
        return self._linears[key]

    def _multiply(self, weight: Tensor, bias: Tensor | None, x: Tensor) -> Tensor:
        return self._linear(weight, bias, self._precision).over(x)
