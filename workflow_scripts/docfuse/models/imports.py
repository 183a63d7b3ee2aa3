"""How a config names a model from outside. Importing this needs no torch."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Discriminator, Tag

from docfuse.models.manifest import Usage
from docfuse.records import Record


class HuggingFaceModel(Usage):
    huggingface: str | None
    """Its name, or a folder. With null, the cells that need it say that there is no access to it."""
    label: str | None = None
    """What tables call it."""


class FairseqModel(Record):
    fairseq: Path
    """The checkpoint of a translation model."""
    dictionary: Path
    subwords: Path
    """The SentencePiece model."""
    source_dictionary: Path | None = None
    source_subwords: Path | None = None
    """These two, if the source has its own."""


def _kind(value: Any) -> str:
    if isinstance(value, FairseqModel) or (isinstance(value, dict) and "fairseq" in value):
        return "[fairseq]"
    return "[huggingface]" if isinstance(value, dict | HuggingFaceModel) else "[path]"


ExistingModel = Annotated[
    Annotated[Path, Tag("[path]")]
    | Annotated[HuggingFaceModel, Tag("[huggingface]")]
    | Annotated[FairseqModel, Tag("[fairseq]")],
    Discriminator(_kind),
]
