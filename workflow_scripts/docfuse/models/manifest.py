"""A model folder's manifest. Reading it needs no torch."""

from pathlib import Path
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from docfuse.errors import UserError
from docfuse.files import read_record
from docfuse.records import Record
from docfuse.subwords.vocabulary import MANIFEST, VocabularyTable

FORMAT_VERSION = 1
WEIGHTS = "weights.safetensors"

Tying = Literal["all", "output", "none"]
"""One matrix for every embedding and the output; for the decoder's two; or one each."""


Estimate = Literal["no-context", "zero"]
"""An internal LM that needs no folder: the document LM without context, or the TM with h = 0."""


class Architecture(Record):
    width: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    encoder_layers: NonNegativeInt
    decoder_layers: PositiveInt
    pre_norm: bool
    tied: Tying
    max_positions: PositiveInt = 1024
    activation: Literal["relu", "gelu", "silu"] = "relu"
    first_position: NonNegativeInt = 2
    """The row of the sinusoid table that the first token gets."""
    output_bias: bool = False
    mini_self_attention: bool = False
    """Each decoder layer has a second self-attention where a TM has cross-attention (appendix A.3)."""

    def parameters(self, vocabulary_size: int) -> int:
        width, translates = self.width, self.encoder_layers > 0
        norm = 2 * width
        attention = 4 * width * (width + 1) + norm
        layer = attention + 2 * width * self.feed_forward + self.feed_forward + width + norm
        decoder = self.decoder_layers * (layer + attention * (translates or self.mini_self_attention))
        matrices = 1 + (translates and self.tied != "all") + (self.tied == "none")
        rest = self.pre_norm * (1 + translates) * norm + self.output_bias * vocabulary_size
        return self.encoder_layers * layer + decoder + matrices * vocabulary_size * width + rest


class Validation(Record):
    updates: int
    perplexity: float


class Training(Record):
    seed: int
    label_smoothing: float
    curve: list[Validation] = []
    best: Validation | None = None
    versions: dict[str, str] = {}


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    source_language: str | None
    """None for a language model."""
    target_language: str
    context: NonNegativeInt
    """How many earlier sentences the model reads."""
    architecture: Architecture
    training: Training
    vocabulary: VocabularyTable

    @property
    def translates(self) -> bool:
        return self.architecture.encoder_layers > 0


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise UserError(f"{folder} is not a model folder: it has no {MANIFEST}; see results/*/*/models/")
    return read_record(Manifest, path, FORMAT_VERSION, "export the model again")
