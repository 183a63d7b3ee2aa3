"""A masked LM from Hugging Face, which scores given words of a text from the words on both sides of them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM

from docfuse.errors import UserError
from docfuse.models.huggingface import hub
from docfuse.models.manifest import PRETRAINED_FILES
from docfuse.models.native.kernels.linear import Linear, resolve_precision
from docfuse.models.scorer import Ids, pad
from docfuse.subwords.vocabulary import MANIFEST

Gapped = tuple[str, Sequence[tuple[int, int]]]
"""A text, and the character spans of the words to be scored."""

_USUAL_POSITIONS, _RESERVED_POSITIONS = 512, 4  # two symbols frame a text, and RoBERTa's positions start at 2
_BATCH_TOKENS, _BATCH_GAPS = 1024, 128


class _Input(NamedTuple):
    ids: Ids
    gaps: tuple[int, ...]
    """The positions that are masked."""


class MaskedLM:
    """Its weights are read when it first scores a text."""

    def __init__(self, location: Path, device: torch.device, precision: str = "fp32") -> None:
        imported = location / PRETRAINED_FILES  # where a model folder keeps a Hugging Face model's own files
        self._location, self._device = location, device
        self._files = imported if (location / MANIFEST).exists() else hub.files_of(location)
        self._precision = resolve_precision(precision, device)
        config, self._tokenizer = hub.read_settings(self._files)
        if self._tokenizer.mask_token_id is None or config.is_encoder_decoder:
            raise UserError(f"{location} is no masked LM; name one such as FacebookAI/xlm-roberta-base")
        if not self._tokenizer.is_fast:
            raise UserError(f"{location}: its tokenizer cannot tell where its subwords lie; it needs a tokenizer.json")
        self._room = hub.positions_of(config, _USUAL_POSITIONS) - _RESERVED_POSITIONS

    def log_probs(self, texts: Sequence[Gapped]) -> list[float]:
        """For each text, the summed log-probabilities of its spans' subwords when all of those are masked at once.

        Texts that are equal once masked share one pass through the model.
        """
        sums = [0.0] * len(texts)
        askers: dict[_Input, list[tuple[int, list[int]]]] = {}
        for number, text in enumerate(texts):
            masked, hidden = self._masked(*text)
            if hidden:
                askers.setdefault(masked, []).append((number, hidden))
        for batch in _batches(list(askers)):
            predictions = self._predict(batch).split([len(masked.gaps) for masked in batch])
            for masked, log_probs in zip(batch, predictions, strict=True):
                for number, hidden in askers[masked]:
                    sums[number] = float(log_probs[range(len(hidden)), hidden].sum())
        return sums

    def _masked(self, text: str, spans: Sequence[tuple[int, int]]) -> tuple[_Input, list[int]]:
        """The model's input, and the subwords that its masks hide."""
        found = self._tokenizer(text, return_offsets_mapping=True, split_special_tokens=True)
        ids = found["input_ids"]
        gaps = {
            position
            for position, (first, last) in enumerate(found["offset_mapping"])
            if any(first < end and start < last for start, end in spans)
        }
        kept = list(range(len(ids)))
        if len(ids) > self._room + 2:  # an overlong text keeps mostly what comes before its last gap
            start = max(1, min(max(gaps, default=0) + self._room // 8 + 1, len(ids) - 1) - self._room)
            kept = [0, *range(start, start + self._room), len(ids) - 1]
        masked = tuple(self._tokenizer.mask_token_id if position in gaps else ids[position] for position in kept)
        places = tuple(place for place, position in enumerate(kept) if position in gaps)
        return _Input(masked, places), [ids[kept[place]] for place in places]

    @torch.no_grad()
    def _predict(self, batch: Sequence[_Input]) -> Tensor:
        """Log-probabilities [gaps, V], for each input's gaps in turn."""
        ids, real = pad([masked.ids for masked in batch], self._tokenizer.pad_token_id or 0, self._device)
        rows = [row for row, masked in enumerate(batch) for _ in masked.gaps]
        positions = [position for masked in batch for position in masked.gaps]

        def only_gaps(_module: nn.Module, _inputs: Any, output: Any) -> None:
            """Spares the output layer every position that is not masked."""
            output.last_hidden_state = output.last_hidden_state[rows, positions][None]

        with self._module.base_model.register_forward_hook(only_gaps):
            return self._module(input_ids=ids, attention_mask=real.long()).logits[0].float().log_softmax(dim=-1).cpu()

    @cached_property
    def _module(self) -> Any:
        with hub.reading(self._files):
            module, found = AutoModelForMaskedLM.from_pretrained(
                self._files, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        if missing := sorted(found["missing_keys"]):
            raise UserError(f"{self._location} lacks weights, such as {missing[0]}; it must be a masked LM")
        module = module.requires_grad_(False).eval().to(self._device)
        if self._device.type == "cpu":
            # Our products keep a copy of the weights, which for an output layer in fp32 is too large to be worth it.
            ours = module.base_model if self._precision == "fp32" else module
            for linear in (part for part in ours.modules() if type(part) is nn.Linear):
                linear.forward = Linear(linear.weight, linear.bias, self._precision).over  # type: ignore
        return module


def _batches(inputs: Sequence[_Input]) -> list[list[_Input]]:
    """Inputs of similar length together, with few enough gaps for their scores to fit in memory."""
    batches: list[list[_Input]] = []
    gaps = 0
    for masked in sorted(inputs, key=lambda masked: len(masked.ids)):
        gaps += len(masked.gaps)
        if not batches or (len(batches[-1]) + 1) * len(masked.ids) > _BATCH_TOKENS or gaps > _BATCH_GAPS:
            batches.append([])
            gaps = len(masked.gaps)
        batches[-1].append(masked)
    return batches
