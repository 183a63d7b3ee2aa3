"""The files of one run: which are translated, in which format, and where each translation goes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from docfuse.errors import UserError
from docfuse.formats.documents import OtherFormat, by_name, format_of
from docfuse.formats.plumbing.archives import files_in
from docfuse.formats.plumbing.text import STANDARD_INPUT
from docfuse.formats.segments import DocumentFormat, Input, Parsed
from docfuse.translation.outputs import STANDARD_OUTPUT, is_stream

_COMPRESSIONS = (".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class Document:
    source: Input
    format: DocumentFormat
    output: Path

    @property
    def can_be_read_again(self) -> bool:
        return self.source.file != STANDARD_INPUT and Path(str(self.source.file)).is_file()

    def parse(self) -> Parsed:
        """A pipe goes on with the lines by which its format was recognised."""
        return self.format.parse(replace(self.source) if self.can_be_read_again else self.source)


@dataclass(frozen=True)
class Pile:
    documents: list[Document]
    journal: Path | None
    """Where an unfinished run keeps its progress. An output that is no file has none."""
    left_out: list[Path]
    """The files of a folder that are in no format that can be translated."""

    def check(self) -> None:
        """Read every file to its end, so that bad input is found before any time is spent on translating."""
        for document in self.documents:
            for _ in document.parse().segments if document.can_be_read_again else ():
                pass


def find_pile(source: Input, output: Path, format_name: str | None = None) -> Pile:
    """`source` names a file, a folder or standard input, and has the settings with which to read it."""
    path = Path(str(source.file))
    if not path.is_dir():
        if output.is_dir() and output != STANDARD_OUTPUT:
            if path == STANDARD_INPUT:
                raise UserError(f"--output {output} is a folder; name a file for the translation of standard input")
            output /= _unpacked(Path(path.name))
        journal = None if is_stream(output) else journal_beside(output)
        pile = Pile([Document(source, format_of(source, format_name), output)], journal, [])
    elif is_stream(output) or output.is_file() or source.docids:
        raise UserError(f"--input {path} is a folder, so --output must name a folder too, and --docids cannot be used")
    else:
        pile = _folder(source, path, output, format_name)
    _refuse_overwriting(pile)
    return pile


def journal_beside(output: Path) -> Path:
    return output.resolve().with_name(f".{output.resolve().name}.unfinished")


def _folder(source: Input, folder: Path, output: Path, format_name: str | None) -> Pile:
    documents, left_out = [], []
    for path in _files(folder, output):
        own = replace(source, file=path)
        try:
            # A format that the user names is for the files whose names do not tell theirs.
            file_format = format_of(own, None if by_name(path.name) else format_name)
            documents.append(Document(replace(own), file_format, output / _unpacked(path.relative_to(folder))))
        except OtherFormat:
            left_out.append(path)
    if not documents:
        raise UserError(f"{folder} holds no file that can be translated; `docfuse translate --help` lists the formats")
    return Pile(documents, output / ".unfinished", left_out)


def _files(folder: Path, output: Path) -> Iterator[Path]:
    """In the order of their names, without hidden files, backups, and what an earlier run wrote inside the folder."""
    written = output.resolve()
    is_inside = folder.resolve() in written.parents
    for path in files_in(folder).values():
        is_backup = path.name.startswith("~$") or path.name.endswith("~")
        if not is_backup and not (is_inside and written in path.resolve().parents):
            yield path


def _unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path


def _refuse_overwriting(pile: Pile) -> None:
    sources = [each.source for each in pile.documents]
    inputs = {_identity(Path(str(file)), 0): file for each in sources for file in (each.file, each.docids) if file}
    written: dict[Path, object] = {}
    for document in pile.documents:
        if (identity := _identity(document.output, 1)) and identity in inputs:
            raise UserError(f"the output {document.output} is also the input {inputs[identity]}; name another --output")
        if (first := written.setdefault(document.output, document.source.file)) != document.source.file:
            raise UserError(f"{first} and {document.source.file} would both become {document.output}; rename one")


def _identity(path: Path, descriptor: int) -> tuple[int, int] | None:
    """What tells a regular file from all others, under any of its names. `-` stands for the descriptor."""
    file = Path(f"/dev/fd/{descriptor}") if path == STANDARD_INPUT else path
    return (file.stat().st_dev, file.stat().st_ino) if file.is_file() else None
