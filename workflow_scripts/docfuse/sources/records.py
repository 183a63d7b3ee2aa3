"""The records with which a config names data: a format, its files, and which part of the data to use."""

from collections import Counter
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Discriminator, Field, NonNegativeInt, PositiveInt, Tag, model_validator

from docfuse.files import fingerprint
from docfuse.formats.base import Columns, Reading, TableOptions
from docfuse.formats.plumbing.archives import locate
from docfuse.formats.registry import DEFAULT, FORMATS, format_of_two, guess_format
from docfuse.formats.tables import TSV, is_tab_delimited_text
from docfuse.records import Record
from docfuse.testsets.registry import SUITES

FILE_ROLES = {name: each.files for name, each in FORMATS.items()} | {name: each.files for name, each in SUITES.items()}
"""For each corpus format and challenge set, the sets of files that make a complete source."""
if TYPE_CHECKING:
    FormatName = str
else:
    FormatName = Literal[tuple(FILE_ROLES)]  # pydantic checks the name, and lists the choices in the JSON schema
ShardCount = Annotated[int, Field(gt=0, le=10_000)]  # each shard is a job to plan


def describe_files(format_name: str) -> str:
    return " or ".join(f"({', '.join(sorted(roles))})" for roles in FILE_ROLES[format_name])


def roles_of(format_name: str, count: int) -> list[str]:
    """The roles of one or two files that the user gave without naming their roles."""
    if count == 2:
        return ["source", "target"]
    return [next((role for role in ("text", "items") if {role} in FILE_ROLES[format_name]), "target")]


def corpus_format(path: Path) -> str:
    """Guess a corpus's format. A spreadsheet's "Unicode Text" is named like plain lines, so its content decides."""
    name = guess_format(path)
    return TSV.name if name == DEFAULT and is_tab_delimited_text(path) else name


def _without_login(url: str) -> str:
    if "@" in urlsplit(url).netloc:
        raise ValueError("URLs are logged, so a URL must not contain a login; use `login` or ~/.netrc")
    return url


Url = Annotated[str, Field(pattern=r"^https?://[^/\s]+/\S*[^/\s]$"), AfterValidator(_without_login)]


class _Remote(Record):
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    md5: str | None = Field(default=None, pattern=r"^[0-9a-f]{32}$")
    size: PositiveInt | None = None
    """The file's size in bytes."""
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
        """Identifies the file's content. It is the checksum if one is known, so that a new URL reruns nothing."""
        return (self.sha256 or self.md5 or fingerprint(self.url))[:16]


class DataEntry(_Remote):
    """A file that sources refer to by name. An entry with neither `url` nor `path` counts as not supplied."""

    url: Url | None = None
    path: Path | None = None
    """A local copy to read instead: the same archive, the folder it unpacks to, or the one file needed."""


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


def _expanded(file: Any) -> Any:
    return str(Path(file).expanduser()) if isinstance(file, str) else file


def _with_roles(given: dict[str, Any]) -> dict[str, Any]:
    """Fill in the format and the files' roles where the user left them out, and drop files that are null.

    The format is guessed for files without roles, for a `text` file and for a folder. Otherwise it is `lines`, whatever
    the files are called.
    """
    files, stated = given["files"], given.get("format")
    bare = [files] if isinstance(files, str | Path) else files if isinstance(files, list) else []
    named = [file for role, file in files.items() if role != "docids"] if isinstance(files, dict) else bare
    paths = [Path(file).expanduser() for file in named if isinstance(file, str | Path)]
    name = stated.lower() if isinstance(stated, str) else stated or DEFAULT
    if paths and not stated and (bare or "text" in files or (paths[0].is_dir() and not given.get("members"))):
        name = corpus_format(paths[0])
    if bare and len(bare) <= 2 and name in FILE_ROLES:
        name = format_of_two(name, Path(str(bare[0]))) if not stated and len(bare) == 2 else name
        files = dict(zip(roles_of(name, len(bare)), bare, strict=True))
    if isinstance(files, dict):
        files = {role: _expanded(file) for role, file in files.items() if file is not None}
    return {**given, "format": name, "files": files}


class Source(Record):
    """A corpus or test set. A path, or a list of a source path and a target path, can replace the record or `files`."""

    format: FormatName = DEFAULT
    files: dict[str, File]
    """The files by their roles. A null removes a file that an earlier config named."""
    members: dict[str, str] = {}
    """For each file that is an archive or folder, a glob pattern that the paths to read in it must end in."""
    encoding: str = "utf-8"
    skip: NonNegativeInt = 0
    """How many documents to leave out at the start."""
    take: PositiveInt | None = None
    """How many documents to use after the skipped ones; all by default."""
    split_sentences: bool = False
    columns: Columns = Columns()
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    quoting: bool | None = None
    header: bool | None = None
    """Whether a table has a header. Like the three keys before it, this is needed only if it cannot be inferred."""
    check_order: bool = True
    """Refuse two files whose blank lines are in different places, and a table in which a document's rows lie apart."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        given = {"files": given} if isinstance(given, str | Path | list) else given
        return _with_roles(given) if isinstance(given, dict) and given.get("files") else given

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
        table = TableOptions(columns=self.columns, separator=self.separator, quoting=self.quoting, header=self.header)
        return Reading(
            files, self.encoding, repairs, languages, table, self.split_sentences, check_order=self.check_order
        )

    @property
    def selection(self) -> tuple[int, int | None]:
        return self.skip, None if self.take is None else self.skip + self.take

    @property
    def is_monolingual(self) -> bool:
        return not self.files.keys() & {"source", "text", "items"}

    @property
    def fixed_languages(self) -> tuple[str, str] | None:
        """The only language pair that the source's format can hold, or None if it can hold any."""
        return FORMATS[self.format].languages if self.format in FORMATS else None

    @property
    def is_contrastive(self) -> bool:
        return self.format in SUITES


class TrainingSource(Source):
    detokenise: bool = False
    """Undo Moses' tokenisation."""

    @model_validator(mode="after")
    def _is_a_corpus(self) -> "TrainingSource":
        if self.is_contrastive:
            raise ValueError(f"format '{self.format}' is for test sets")
        return self


class EvaluationSource(Source):
    documents: list[str] | None = Field(default=None, min_length=1)
    """Use only the documents with these ids. In OpenSubtitles, `2015/12` also means the 12th document of that year."""
    context: NonNegativeInt = 2
    """How many earlier sentences an item gets that is cut from documents: by `containing`, or from OpenSubtitles."""
    sample: PositiveInt | None = None
    """Use a seeded sample of this many documents or challenge items; tables state it."""
    seed: int = 1
    shuffle_context: bool = False
    """As a control, give each challenge item another item's context."""
    shards: ShardCount = 1
    """How many jobs share the translation of this test set."""
    without_sample: NonNegativeInt = 0
    """Leave out what a `sample` of this size and seed would hold, so that one file can give two disjoint sets."""
    containing: list[str] = []
    """Use only the sentences whose source has one of these words. Each becomes an item with its `context`."""
    joined_with: list[str] = []
    """Other test sets of the task, whose documents or items are added after this one's."""

    @property
    def unit(self) -> str:
        """What a sample of it consists of."""
        if self.containing:
            return f"sentences with {' or '.join(map(repr, self.containing))}"
        return "items" if self.is_contrastive else "documents"

    @model_validator(mode="after")
    def _is_usable(self) -> "EvaluationSource":
        if self.is_monolingual:
            raise ValueError("a test set needs a `source` file")
        if self.shuffle_context and not self.is_contrastive:
            raise ValueError("`shuffle_context` is for challenge sets, such as contrapro")
        if self.split_sentences and self.is_contrastive:
            raise ValueError("`split_sentences` is not for challenge sets")
        if self.containing and self.is_contrastive:
            raise ValueError("`containing` is not for challenge sets")
        if self.documents and self.is_contrastive:
            raise ValueError("`documents` is not for challenge sets; use `sample`")
        return self
