"""A masked LM of any architecture, run by transformers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from docfuse.errors import UserError
from docfuse.models.huggingface import hub
from docfuse.models.huggingface.gaps import Masked, Pick
from docfuse.models.native.kernels.linear import Linear
from docfuse.models.scorer import pad

_USUAL_POSITIONS = 512


class MaskedModule:
    """A `gaps.Filler`. `name` is what the user calls the model."""

    def __init__(self, name: Path, files: Path, device: torch.device, precision: str) -> None:
        config, tokenizer = hub.read_settings(files)
        if tokenizer.mask_token_id is None or config.is_encoder_decoder:
            raise UserError(f"{name} is no masked LM; name one such as FacebookAI/xlm-roberta-base")
        if not tokenizer.is_fast:
            raise UserError(f"{name}: its tokenizer cannot tell where its subwords lie; it needs a tokenizer.json")
        self.tokenizer, self.mask = tokenizer.backend_tokenizer, tokenizer.mask_token_id
        self.positions = hub.positions_of(config, _USUAL_POSITIONS)
        self._pad, self._device = tokenizer.pad_token_id or 0, device
        with hub.reading(files):
            module, found = hub.library().AutoModelForMaskedLM.from_pretrained(
                files, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        if missing := sorted(found["missing_keys"]):
            raise UserError(f"{name} lacks weights, such as {missing[0]}; it must be a masked LM")
        self._module = module.requires_grad_(False).eval().to(device)
        if device.type == "cpu":
            # Our products keep a copy of the weights, which for an output layer in fp32 is too large to be worth it.
            ours = module.base_model if precision == "fp32" else module
            for linear in (part for part in ours.modules() if type(part) is nn.Linear):
                linear.forward = Linear(linear.weight, linear.bias, precision).over  # type: ignore

    @torch.no_grad()
    def scores(self, batch: Sequence[Masked], picks: Sequence[Pick]) -> list[float]:
        ids, real = pad([masked.ids for masked in batch], self._pad, self._device)
        rows = [row for row, masked in enumerate(batch) for _ in masked.gaps]
        positions = [position for masked in batch for position in masked.gaps]

        def only_gaps(_module: nn.Module, _inputs: Any, output: Any) -> None:
            """Spares the output layer every position that is not masked."""
            output.last_hidden_state = output.last_hidden_state[rows, positions][None]

        with self._module.base_model.register_forward_hook(only_gaps):
            log_probs = self._module(input_ids=ids, attention_mask=real.long()).logits[0].float().log_softmax(dim=-1)
        return log_probs[[pick.gap for pick in picks], [pick.subword for pick in picks]].tolist()
