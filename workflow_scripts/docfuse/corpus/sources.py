"""How a config names data: a format, its files, and which part of it to use."""

from collections import Counter
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    Discriminator,
    Field,
    NonNegativeInt,
    PositiveInt,
    Tag,
    field_validator,
    model_validator,
)

from docfuse.corpus.archives import locate
from docfuse.corpus.formats.reading import Reading
from docfuse.files import fingerprint
from docfuse.records import Record

Format = Literal[
    "lines",
    "tsv",
    "bcontrast",
    "news-commentary",
    "newscrawl",
    "paracrawl",
    "wmt-sgml",
    "wmt-xml",
    "iwslt-tags",
    "iwslt-xml",
    "opus-moses",
    "opus-xml",
    "europarl",
    "contrapro",
    "mt-geneval",
]

# The sets of files that make a complete source in each format.
_EXPORT = {"source", "target", "source_context", "target_context"}
_SIDES = [{"source", "target"}, {"target"}]
_MOSES = {"source", "target", "docids"}
FILE_ROLES: dict[str, list[set[str]]] = {
    "lines": [*_SIDES, *(roles | {"docids"} for roles in _SIDES)],
    **{name: [{"text"}] for name in ("tsv", "bcontrast", "news-commentary", "paracrawl", "wmt-xml")},
    **{name: [{"target"}] for name in ("newscrawl", "opus-xml", "europarl")},
    **dict.fromkeys(("wmt-sgml", "iwslt-tags", "iwslt-xml"), _SIDES),
    "opus-moses": [_MOSES],
    "contrapro": [_EXPORT | {"items"}, _EXPORT | {"groups"}, _MOSES | {"items"}],
    "mt-geneval": [{"source", "target", "flipped"}],
}


def describe_files(format_name: str) -> str:
    return " or ".join(f"({', '.join(sorted(roles))})" for roles in FILE_ROLES[format_name])


def _without_login(url: str) -> str:
    if "@" in urlsplit(url).netloc:
        raise ValueError("a URL is logged, so it must hold no login; use `login` or ~/.netrc")
    return url


Url = Annotated[str, Field(pattern=r"^https?://[^/\s]+/\S*[^/\s]$"), AfterValidator(_without_login)]


class _Remote(Record):
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    md5: str | None = Field(default=None, pattern=r"^[0-9a-f]{32}$")
    size: PositiveInt | None = None
    """In bytes."""
    name: str | None = Field(default=None, pattern=r"^\w[^/]*$")
    """The file's name, if its URL does not end in it."""
    login: str | None = Field(default=None, pattern=r"^[A-Z][A-Z0-9_]*$")
    """With `login: X`, the variables X_USER and X_PASSWORD hold the login."""

    @property
    def login_variables(self) -> list[str]:
        return [f"{self.login}_USER", f"{self.login}_PASSWORD"] if self.login else []


class Download(_Remote):
    url: Url

    @property
    def file_name(self) -> str:
        return self.name or PurePosixPath(urlsplit(self.url).path).name

    @property
    def key(self) -> str:
        """Names its content: by checksum if one is known, so that another URL for it changes nothing."""
        return (self.sha256 or self.md5 or fingerprint(self.url))[:16]


class DataEntry(_Remote):
    """A file that sources refer to by name. With neither `url` nor `path` it is not supplied."""

    url: Url | None = None
    path: Path | None = None
    """A copy to read in place instead: the same archive, the folder it unpacks to, or the one file needed."""


class Named(Record):
    data: str
    """An entry of the config's `data`."""


class Generated(Record):
    generated: str
    """A file of the task's planted corpus."""


def _kind(value: Any) -> str:
    if isinstance(value, dict):
        return "[generated]" if "generated" in value else "[named]" if "data" in value else "[download]"
    return f"[{type(value).__name__.lower()}]" if isinstance(value, Generated | Download | Named) else "[path]"


File = Annotated[
    Annotated[Path, Tag("[path]")]
    | Annotated[Named, Tag("[named]")]
    | Annotated[Download, Tag("[download]")]
    | Annotated[Generated, Tag("[generated]")],
    Discriminator(_kind),
]


class Source(Record):
    format: Format = "lines"
    files: dict[str, File]
    """A null takes out a file that an earlier config named."""
    members: dict[str, str] = {}
    """For a file that is an archive or folder: how the paths to read in it end, as a glob pattern."""
    encoding: str = "utf-8"
    skip: NonNegativeInt = 0
    """Documents to leave out at the start."""
    take: PositiveInt | None = None
    """Documents to use after those; all by default."""

    @field_validator("files", mode="before")
    @classmethod
    def _drop_nulls(cls, files: Any) -> Any:
        return {role: file for role, file in files.items() if file is not None} if isinstance(files, dict) else files

    @model_validator(mode="after")
    def _has_its_files(self) -> "Source":
        if set(self.files) not in FILE_ROLES[self.format]:
            raise ValueError(f"format '{self.format}' takes the files {describe_files(self.format)}")
        roles = {role for choices in FILE_ROLES.values() for roles in choices for role in roles}
        if self.members.keys() - roles or not all(self.members.values()):
            raise ValueError(f"`members` takes a pattern for each of {', '.join(self.files)}")
        return self

    @property
    def paths(self) -> dict[str, Path]:
        """The files, once the plan has replaced downloads and generated files by their paths."""
        return {role: file for role, file in self.files.items() if isinstance(file, Path)}

    def reading(self, repairs: Counter[str], languages: tuple[str, str] = ("en", "de")) -> Reading:
        files = {role: locate(path, self.members.get(role)) for role, path in self.paths.items()}
        return Reading(files, self.encoding, repairs, languages)

    @property
    def selection(self) -> tuple[int, int | None]:
        return self.skip, None if self.take is None else self.skip + self.take

    @property
    def is_monolingual(self) -> bool:
        return not self.files.keys() & {"source", "text"}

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
    documents: list[str] | None = Field(default=None, min_length=1)
    """Only the documents with these ids. In OpenSubtitles, `2015/12` is also the 12th document of that year."""
    context: NonNegativeInt = 2
    """How many earlier sentences to cut from OpenSubtitles for each ContraPro item."""
    sample: PositiveInt | None = None
    """Use a seeded sample of this many documents or challenge items; tables state it."""
    seed: int = 1
    shuffle_context: bool = False
    """Give each challenge item another item's context: a control."""
    shards: PositiveInt = 1
    """Jobs that translate it."""

    @model_validator(mode="after")
    def _is_usable(self) -> "EvaluationSource":
        if self.is_monolingual:
            raise ValueError("a test set needs a `source` file")
        if self.shuffle_context and not self.is_contrastive:
            raise ValueError("`shuffle_context` is for challenge sets (contrapro, mt-geneval)")
        if self.documents and self.is_contrastive:
            raise ValueError("`documents` is not for challenge sets; use `sample`")
        return self
