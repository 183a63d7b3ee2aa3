"""Keeps what transformers has worked out about a model, so that later runs start without importing it.

Everything here can be made again, so a cache that is damaged, full or read-only costs only time.

Jobs write one at a time, and never replace what another has finished. On a network file system, a job dies if a file
that it has mapped into memory is removed.
"""

import json
import os
import platform
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from docfuse.errors import UserError
from docfuse.files import (
    atomic,
    atomic_folder,
    cache_folder,
    checksum,
    exclusive,
    fingerprint,
    read_json,
    remove_drafts,
)
from docfuse.models.huggingface.framing import Conventions
from docfuse.models.manifest import WEIGHTS, Architecture
from docfuse.records import Record
from docfuse.subwords.vocabulary import MANIFEST, Vocabulary

_ORIGIN = "origin.txt"
_CONVERTING = ("models/*", "models/huggingface/*", "models/fairseq/weights", "subwords/*")
_UNUSABLE = (OSError, RuntimeError, ValueError, KeyError, TypeError, SafetensorError, UserError)
Weights = tuple[Architecture, dict[str, Tensor]]


class Description(Record):
    """What docfuse must know of a model beside its vocabulary and its weights."""

    positions: int
    conventions: Conventions | None
    """None for a language model."""
    is_convertible: bool


class Converted:
    """The cache's entry for the model in the folder `files`."""

    def __init__(self, files: Path) -> None:
        self._files, self._state = files.resolve(), _state_of(files)

    @property
    def _folder(self) -> Path:
        return cache_folder() / "converted" / f"{fingerprint(str(self._files))}-{self._state}"

    def description(self, make: Callable[[], tuple[Description, Vocabulary]]) -> tuple[Description, Vocabulary]:
        """Return what is kept, or else what `make` gives, which is kept if the model can be converted."""
        if kept := self._kept_description():
            return kept
        described, vocabulary = make()
        if described.is_convertible:
            with suppress(*_UNUSABLE), exclusive(self._folder.parent):
                if not self._kept_description():
                    self._keep_description(described, vocabulary)
        return described, vocabulary

    def weights(self, make: Callable[[], Weights]) -> Weights:
        """The same for the weights. Those that are kept are mapped into memory, and read only as they are used."""
        if kept := self._kept_weights():
            return kept
        architecture, weights = make()
        with suppress(*_UNUSABLE), exclusive(self._folder.parent):
            is_current = _state_of(self._files) == self._state  # false if the files changed while they were read
            if is_current and not self._kept_weights():
                remove_drafts(self._folder / WEIGHTS)
                with atomic(self._folder / WEIGHTS) as draft:
                    save_file(weights, draft, {"architecture": architecture.model_dump_json()})
        return architecture, weights

    def _kept_description(self) -> tuple[Description, Vocabulary] | None:
        with suppress(*_UNUSABLE):
            described = Description.model_validate(read_json(self._folder / MANIFEST)["description"])
            return described, Vocabulary.load(self._folder)
        return None

    def _kept_weights(self) -> Weights | None:
        with suppress(*_UNUSABLE), safe_open(self._folder / WEIGHTS, "pt") as kept:
            architecture = Architecture.model_validate_json(kept.metadata()["architecture"])
            return architecture, {name: kept.get_tensor(name) for name in kept.keys()}  # noqa: SIM118 (it is no dict)
        return None

    def _keep_description(self, described: Description, vocabulary: Vocabulary) -> None:
        self._remove_outdated()
        remove_drafts(self._folder)
        with atomic_folder(self._folder) as draft:
            fields = {"description": described.model_dump(), "vocabulary": vocabulary.table.model_dump()}
            (draft / MANIFEST).write_text(json.dumps(fields))
            (draft / _ORIGIN).write_bytes(os.fsencode(f"{platform.node()}\n{self._files}"))
            vocabulary.write_models(draft)

    def _remove_outdated(self) -> None:
        """Remove this model's earlier entries, and those of models that no longer exist.

        Entries that another host made stay, since their paths may be on a disk that only that host sees.
        """
        for origin in self._folder.parent.glob(f"[!.]*/{_ORIGIN}"):
            host, _, model = os.fsdecode(origin.read_bytes()).partition("\n")
            if host == platform.node() and (Path(model) == self._files or not Path(model).exists()):
                shutil.rmtree(origin.parent, ignore_errors=True)


def _state_of(files: Path) -> str:
    """A fingerprint that changes with the model's files, and with the code that converts them.

    A file's `ctime` moves with every write, even if the file keeps its size and is given its old date back.
    """
    states = {file.name: file.stat() for file in files.iterdir() if file.is_file()}
    package = Path(__file__).parents[2]
    code = sorted(file for pattern in _CONVERTING for file in package.glob(f"{pattern}.py"))
    return fingerprint([{name: [s.st_size, s.st_ctime_ns] for name, s in states.items()}, checksum("sha256", *code)])
