"""The records with which a config names an existing model. Importing this module needs no torch."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Discriminator, Tag

from docfuse.models.manifest import Usage
from docfuse.records import Record


class HuggingFaceModel(Usage):
    """A model in Hugging Face's format."""

    huggingface: str | None
    """The model's name on the hub, or its folder. With null, the cells that need it say that there is no access."""
    label: str | None = None
    """The name that tables show for the model."""


class FairseqModel(Record):
    """A translation model that was trained with fairseq, outside this workflow."""

    fairseq: Path
    """The checkpoint file of the translation model."""
    dictionary: Path
    """fairseq's dictionary of the target language, or the joint one."""
    subwords: Path
    """The SentencePiece model of the target language, or the joint one."""
    source_dictionary: Path | None = None
    """fairseq's dictionary of the source language, if the source has its own."""
    source_subwords: Path | None = None
    """The SentencePiece model of the source language, if the source has its own."""


def _kind(value: Any) -> str:
    """Tell pydantic which form of `ExistingModel` a value has, so that it reports the errors of that form alone."""
    if isinstance(value, FairseqModel) or (isinstance(value, dict) and "fairseq" in value):
        return "[fairseq]"
    return "[huggingface]" if isinstance(value, dict | HuggingFaceModel) else "[path]"


ExistingModel = Annotated[
    Annotated[Path, Tag("[path]")]
    | Annotated[HuggingFaceModel, Tag("[huggingface]")]
    | Annotated[FairseqModel, Tag("[fairseq]")],
    Discriminator(_kind),
]
