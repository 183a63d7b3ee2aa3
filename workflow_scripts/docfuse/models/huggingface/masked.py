"""A masked LM from Hugging Face, which scores given words of a text from the words on both sides of them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import torch

from docfuse.errors import UserError
from docfuse.models.huggingface import hub, masked_engine
from docfuse.models.huggingface.gaps import Filler, Masked, Pick
from docfuse.models.huggingface.masked_module import MaskedModule
from docfuse.models.manifest import PRETRAINED_FILES
from docfuse.models.native.kernels.linear import resolve_precision
from docfuse.subwords.vocabulary import MANIFEST

Gapped = tuple[str, Sequence[tuple[int, int]]]
"""A text, and the character spans of the words to be scored."""

_RESERVED_POSITIONS = 4  # two symbols frame a text, and RoBERTa's positions start at 2
_BATCH_TOKENS, _BATCH_GAPS = 1024, 128


class MaskedLM:
    """Its tokenizer and weights are read when it first scores a text.

    A model that does not look like a masked LM is read at once, so that a wrong name is refused before any work.
    """

    def __init__(self, location: Path, device: torch.device, precision: str = "fp32") -> None:
        imported = location / PRETRAINED_FILES  # where a model folder keeps a Hugging Face model's own files
        self._location, self._device = location, device
        self._files = imported if (location / MANIFEST).exists() else hub.files_of(location)
        self._precision = resolve_precision(precision, device)
        with self._reading():
            self._config = json.loads((self._files / "config.json").read_bytes())
            self._is_native = masked_engine.fits(self._files, self._config)
            is_declared = any(name.endswith("ForMaskedLM") for name in self._config.get("architectures") or ())
        if not (self._is_native or is_declared):
            self._filler  # noqa: B018

    def log_probs(self, texts: Sequence[Gapped]) -> list[float]:
        """For each text, the summed log-probabilities of its spans' subwords when all of those are masked at once."""
        return self._sums([(*self._masked(*text), True) for text in texts])

    def compare(self, groups: Sequence[Sequence[Gapped]]) -> list[list[float]]:
        """The same for groups of texts, but a group's scores may all be off by one amount.

        Where a group's texts are equal once masked, the normalisers cancel, which saves most of the output layer.
        """
        prepared = [[self._masked(*text) for text in group] for group in groups]
        differs = [len({masked for masked, _ in group}) > 1 for group in prepared]
        sums = iter(self._sums([(*each, own) for group, own in zip(prepared, differs, strict=True) for each in group]))
        return [[next(sums) for _ in group] for group in groups]

    def _sums(self, texts: Sequence[tuple[Masked, list[int], bool]]) -> list[float]:
        """Each text is an input, its hidden subwords, and whether it is normalised. Equal inputs share one pass."""
        sums = [0.0] * len(texts)
        askers: dict[Masked, list[int]] = {}
        for number, (masked, hidden, _) in enumerate(texts):
            if hidden:
                askers.setdefault(masked, []).append(number)
        for batch in _batches(list(askers)):
            owners: list[int] = []
            picks: list[Pick] = []
            first = 0
            for masked in batch:
                for number in askers[masked]:
                    _, hidden, is_normalised = texts[number]
                    owners += [number] * len(hidden)
                    picks += [Pick(gap, subword, is_normalised) for gap, subword in enumerate(hidden, first)]
                first += len(masked.gaps)
            for number, score in zip(owners, self._filler.scores(batch, picks), strict=True):
                sums[number] += score
        return sums

    def _masked(self, text: str, spans: Sequence[tuple[int, int]]) -> tuple[Masked, list[int]]:
        """The model's input, and the subwords that its masks hide."""
        found, room = self._filler.tokenizer.encode(text), self._filler.positions - _RESERVED_POSITIONS
        ids = found.ids
        gaps = {
            position
            for position, (first, last) in enumerate(found.offsets)
            if any(first < end and start < last for start, end in spans)
        }
        kept = list(range(len(ids)))
        if len(ids) > room + 2:  # an overlong text keeps mostly what comes before its last gap
            start = max(1, min(max(gaps, default=0) + room // 8 + 1, len(ids) - 1) - room)
            kept = [0, *range(start, start + room), len(ids) - 1]
        masked = tuple(self._filler.mask if position in gaps else ids[position] for position in kept)
        places = tuple(place for place, position in enumerate(kept) if position in gaps)
        return Masked(masked, places), [ids[kept[place]] for place in places]

    @cached_property
    def _filler(self) -> Filler:
        filler: Filler
        if self._is_native:
            with self._reading():
                filler = masked_engine.MaskedEngine(self._files, self._config, self._device, self._precision)
        else:
            filler = MaskedModule(self._location, self._files, self._device, self._precision)
        filler.tokenizer.no_padding()
        filler.tokenizer.no_truncation()
        filler.tokenizer.encode_special_tokens = True  # a user's own "[MASK]" is text
        return filler

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # tokenizers and safetensors raise many kinds
            reason = str(error).strip().partition("\n")[0]
            raise UserError(f"cannot read the masked LM {self._location}: {reason}") from error


def _batches(inputs: Sequence[Masked]) -> list[list[Masked]]:
    """Inputs of similar length together, with few enough gaps for their scores to fit in memory."""
    batches: list[list[Masked]] = []
    gaps = 0
    for masked in sorted(inputs, key=lambda masked: len(masked.ids)):
        gaps += len(masked.gaps)
        if not batches or (len(batches[-1]) + 1) * len(masked.ids) > _BATCH_TOKENS or gaps > _BATCH_GAPS:
            batches.append([])
            gaps = len(masked.gaps)
        batches[-1].append(masked)
    return batches
