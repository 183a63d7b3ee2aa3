"""A model folder's manifest. Reading it needs no torch."""

import unicodedata
from pathlib import Path
from typing import Any, Final, Literal

from pydantic import (
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from docfuse.errors import UserError, unknown
from docfuse.files import read_json, read_record
from docfuse.models.contextual import DESIGNS
from docfuse.records import Record
from docfuse.subwords.vocabulary import MANIFEST, VocabularyTable

FORMAT_VERSION = 1
EXTENDED_FORMAT = 2
"""The format version of a model with `parts` or `sentence_positions`, which a reader of version 1 must refuse."""
WEIGHTS, PRETRAINED_FILES = "weights.safetensors", "huggingface"

Tying = Literal["all", "output", "none"]
"""Which matrices are shared: both embeddings and the output layer; the target embedding and the output; or none."""


Estimate = Literal["no-context", "zero"]
"""An internal LM that needs no folder: the document LM without context, or the TM with h = 0."""
CACHE: Final = "cache"
"""The cache LM, a document LM that needs no folder: the internal LM mixed with the subwords of the earlier output."""


class Buckets(Record):
    """T5's relative positions: distances are sorted into `count` buckets, of which the last begins near `reach`."""

    count: PositiveInt
    reach: PositiveInt


class Sentences(Record):
    """A window's sentences: how many may follow the first, and the symbol between them."""

    later: PositiveInt
    separator: NonNegativeInt


_LATER_KEYS = ("relative_positions", "head_size", "gated", "rms_epsilon", "sentence_positions")


class Architecture(Record):
    """The shape of a transformer. One without encoder layers is a language model."""

    width: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    encoder_layers: NonNegativeInt
    decoder_layers: PositiveInt
    pre_norm: bool
    tied: Tying | Literal["inputs"]
    """With `inputs`, which only a converted model has, the embeddings are shared and the output layer is apart."""
    max_positions: PositiveInt = 1024
    activation: Literal["relu", "gelu", "gelu_tanh", "silu"] = "relu"
    first_position: NonNegativeInt = 2
    """The row of the sinusoid table that the first token gets."""
    output_bias: bool = False
    mini_self_attention: bool = False
    """Each decoder layer has a second self-attention where a TM has cross-attention (appendix A.3)."""
    sinusoids: Literal["fairseq", "marian"] = "fairseq"
    """Whose position encodings the model uses. The frequencies of fairseq's and Marian's differ slightly."""
    relative_positions: Buckets | None = None
    """If set, self-attention has a learned bias for each distance, and embeddings get no sinusoids and no scale."""
    head_size: PositiveInt | None = None
    """The size of an attention head, where the heads do not add up to `width`."""
    gated: bool = False
    """The feed-forward block multiplies its activations by a second projection of its input."""
    rms_epsilon: PositiveFloat | None = None
    """If set, layers are normalised by their root mean square with this epsilon, and are not centred."""
    sentence_positions: Sentences | None = None
    """If set, positions begin anew in each sentence of a window, and a learned vector tells the sentences apart."""

    @model_validator(mode="after")
    def _divides_into_heads(self) -> "Architecture":
        if self.width % self.heads and not self.head_size:
            raise ValueError("`width` must be a multiple of `heads`")
        return self

    @model_serializer(mode="wrap")
    def _without_unused_parts(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Only a model that uses these keys names them, so that other manifests stay readable for format version 1."""
        return {name: value for name, value in dump(self).items() if value or name not in _LATER_KEYS}

    @property
    def attention_width(self) -> int:
        """The size of a token's query, key or value, over all heads."""
        return self.heads * self.head_size if self.head_size else self.width

    def parameters(self, vocabulary_size: int) -> int:
        """Return the number of parameters of a model that fairseq trains, without building it."""
        width, translates = self.width, self.encoder_layers > 0
        norm = 2 * width
        attention = 4 * width * (width + 1) + norm
        layer = attention + 2 * width * self.feed_forward + self.feed_forward + width + norm
        decoder = self.decoder_layers * (layer + attention * (translates or self.mini_self_attention))
        matrices = 1 + (translates and self.tied != "all") + (self.tied == "none")
        rest = self.pre_norm * (1 + translates) * norm + self.output_bias * vocabulary_size
        rest += self.sentence_positions.later * width if self.sentence_positions else 0
        return self.encoder_layers * layer + decoder + matrices * vocabulary_size * width + rest


class Validation(Record):
    """One point of a training curve: the validation perplexity after this many updates."""

    updates: int
    perplexity: float


class Training(Record):
    """How a model was trained, and which validation gave the weights that were kept."""

    seed: int
    label_smoothing: float
    curve: list[Validation] = []
    best: Validation | None = None
    versions: dict[str, str] = {}


class Window(Record):
    """The context that a document TM reads, when it differs between the source and the target."""

    source: NonNegativeInt
    """How many earlier source sentences the TM reads."""
    target: NonNegativeInt
    """How many earlier target sentences the TM reads."""
    following: bool = False
    """Whether the TM also reads the next source sentence, which is empty at a document's end."""

    @model_validator(mode="after")
    def _is_a_window(self) -> "Window":
        if self.target > self.source or not (self.source or self.following):
            raise ValueError("a window needs some source context, and no more target context than that")
        return self


class Parts(Record):
    """What a context-aware architecture adds to its sentence-level TM."""

    design: str
    """Its name in `models.contextual.DESIGNS`."""
    chosen: PositiveInt | None = None
    """How many earlier sentences it reads, if it chooses among them."""
    parameters: NonNegativeInt = 0
    """How many parameters it adds. Training fills this in."""

    @field_validator("design")
    @classmethod
    def _is_known(cls, design: str) -> str:
        if design not in DESIGNS:
            raise ValueError(str(unknown("architecture", design, DESIGNS)))
        return design


class Manifest(Record):
    """The description of a model folder that holds one of our transformers."""

    format_version: int = FORMAT_VERSION
    source_language: str | None
    """The source language, or None for a language model."""
    target_language: str
    context: NonNegativeInt
    """How many earlier sentences the model reads."""
    architecture: Architecture
    training: Training
    vocabulary: VocabularyTable
    window: Window | None = None
    parts: Parts | None = None

    @model_serializer(mode="wrap")
    def _without_unused_parts(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if value or name != "parts"}

    @property
    def is_sentence_level(self) -> bool:
        return not (self.context or self.window or self.parts)

    @property
    def parameters(self) -> int:
        return self.architecture.parameters(len(self.vocabulary.pieces)) + (self.parts.parameters if self.parts else 0)

    @property
    def translates(self) -> bool:
        return self.architecture.encoder_layers > 0


class Usage(Record):
    """What a Hugging Face model must be told, where it cannot be inferred."""

    source_language: str | None = None
    """The source language in the model's own code, such as eng_Latn."""
    target_language: str | None = None
    """The target language in the model's own code, such as deu_Latn."""
    prefix: str | None = None
    """Text that is put before each source sentence, such as T5's task prefix."""
    context_tokens: PositiveInt = 200
    """For an LM: how many tokens of the earlier sentences it reads (section 6.4.4)."""
    running_text: bool = False
    """For an LM of another vocabulary than the TM's: put spaces between sentences instead of line breaks."""
    neutral_context: str | None = None
    """For an LM of another vocabulary than the TM's: a target sentence that it reads where it has no context."""

    @field_validator("neutral_context")
    @classmethod
    def _is_a_sentence(cls, text: str | None) -> str | None:
        if text and (text.isspace() or any(unicodedata.category(sign) in ("Cc", "Cs") for sign in text)):
            raise ValueError("give one line of printable text, or an empty string for none")
        return text

    @property
    def given(self) -> dict[str, Any]:
        """The settings that were stated, even at their default. They override those stored in a model folder."""
        return {name: value for name, value in self if name in self.model_fields_set}

    @property
    def is_for_text(self) -> bool:
        """True if a setting is on that applies only to an LM of another vocabulary than the TM's."""
        return self.running_text or bool(self.neutral_context)


class Framing(Record):
    """The ids around a translation model's source, and before its output. No LM scores them."""

    before_source: list[int] = []
    after_source: list[int]
    before_target: list[int]


class PretrainedManifest(Record):
    """The description of a model folder that holds a Hugging Face model's own files."""

    format_version: int = FORMAT_VERSION
    pretrained: str
    """The model's name on the hub, or the folder that it was copied from."""
    revision: str | None
    weight_bytes: int
    source_language: str | None
    target_language: str
    usage: Usage
    vocabulary: VocabularyTable


def read_manifest(folder: Path) -> Manifest:
    """Read the manifest of one of our transformers, and refuse that of a Hugging Face model."""
    manifest = read_any_manifest(folder)
    if not isinstance(manifest, Manifest):
        raise UserError(f"{folder} holds a Hugging Face model, and this needs one that was trained with fairseq")
    return manifest


def read_any_manifest(folder: Path) -> Manifest | PretrainedManifest:
    """Read a model folder's manifest of either kind. If `folder` is something else, the message says what to do."""
    path = folder / MANIFEST
    if (folder / "config.json").is_file() and not path.is_file():
        raise UserError(f"{folder} holds a Hugging Face model; name it as {{huggingface: {folder}}}")
    if not path.is_file():
        raise UserError(f"{folder} is not a model folder: it has no {MANIFEST}; see results/*/*/models/")
    try:
        fields = read_json(path)
    except UserError as error:
        raise UserError(f"{error}; it is damaged or cut off, so copy the folder again") from error
    if isinstance(fields, dict) and "pretrained" in fields:
        return read_record(PretrainedManifest, path, FORMAT_VERSION, "import the model again")
    return read_record(Manifest, path, EXTENDED_FORMAT, "export the model again")
