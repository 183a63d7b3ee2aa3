"""How a config names data: a format, its files, and which part of it to use."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import Discriminator, Field, NonNegativeInt, PositiveInt, Tag, model_validator

from docfuse.records import Record

Format = Literal["lines", "tsv", "bcontrast", "contrapro", "mt-geneval"]

# The sets of files that make a complete source in each format.
_CONTRAPRO = {"source", "target", "source_context", "target_context"}
_LINES = [{"source", "target"}, {"target"}]
FILE_ROLES: dict[str, list[set[str]]] = {
    "lines": [*_LINES, *(roles | {"docids"} for roles in _LINES)],
    "tsv": [{"text"}],
    "bcontrast": [{"text"}],
    "contrapro": [_CONTRAPRO | {"items"}, _CONTRAPRO | {"groups"}],
    "mt-geneval": [{"source", "target", "flipped"}],
}


class Download(Record):
    url: str = Field(pattern=r"^https?://[^/\s]+/\S*[^/\s]$")
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")

    @property
    def name(self) -> str:
        return PurePosixPath(urlsplit(self.url).path).name


class Generated(Record):
    generated: str
    """A file of the task's planted corpus."""


def _kind(value: Any) -> str:
    if isinstance(value, dict):
        return "[generated]" if "generated" in value else "[download]"
    return f"[{type(value).__name__.lower()}]" if isinstance(value, Generated | Download) else "[path]"


File = Annotated[
    Annotated[Path, Tag("[path]")] | Annotated[Download, Tag("[download]")] | Annotated[Generated, Tag("[generated]")],
    Discriminator(_kind),
]


class Source(Record):
    format: Format = "lines"
    files: dict[str, File]
    encoding: str = "utf-8"
    skip: NonNegativeInt = 0
    """Documents to leave out at the start."""
    take: PositiveInt | None = None
    """Documents to use after those; all by default."""

    @model_validator(mode="after")
    def _has_its_files(self) -> "Source":
        if set(self.files) not in FILE_ROLES[self.format]:
            choices = " or ".join(f"({', '.join(sorted(roles))})" for roles in FILE_ROLES[self.format])
            raise ValueError(f"format '{self.format}' takes the files {choices}")
        return self

    @property
    def paths(self) -> dict[str, Path]:
        """The files, once the plan has replaced downloads and generated files by their paths."""
        return {role: file for role, file in self.files.items() if isinstance(file, Path)}

    @property
    def selection(self) -> tuple[int, int | None]:
        return self.skip, None if self.take is None else self.skip + self.take

    @property
    def is_monolingual(self) -> bool:
        return self.format == "lines" and "source" not in self.files

    @property
    def is_contrastive(self) -> bool:
        return self.format in ("contrapro", "mt-geneval")


class TrainingSource(Source):
    detokenise: bool = False
    """For text that Moses has tokenised."""

    @model_validator(mode="after")
    def _is_a_corpus(self) -> "TrainingSource":
        if self.is_contrastive:
            raise ValueError(f"format '{self.format}' is for test sets")
        return self


class EvaluationSource(Source):
    sample: PositiveInt | None = None
    """Use a seeded sample of this many documents or challenge items; tables state it."""
    seed: int = 1
    shuffle_context: bool = False
    """Give each challenge item another item's context: a control."""

    @model_validator(mode="after")
    def _is_usable(self) -> "EvaluationSource":
        if self.is_monolingual:
            raise ValueError("a test set needs a `source` file")
        if self.shuffle_context and not self.is_contrastive:
            raise ValueError("`shuffle_context` is for challenge sets (contrapro, mt-geneval)")
        return self
