"""Keeps each translated block on disk, so that an interrupted run goes on where it stopped."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from docfuse.errors import UserError
from docfuse.files import fingerprint, try_lock
from docfuse.search.requests import Request
from docfuse.translation.sentences import Block, Done, Outcome

_KEY = len(fingerprint(""))


class Journal:
    """A file with a line for each block: the fingerprint of all that decides its result, and then that result."""

    def __init__(self, stream: IO[Any], settings: object) -> None:
        self._stream, self._settings, self._offsets = stream, settings, dict[bytes, int]()
        stream.seek(offset := 0)
        for line in stream:
            if line.endswith(b"\n"):
                self._offsets[line[:_KEY]], offset = offset + _KEY, offset + len(line)
        stream.truncate(offset)  # a kill may have cut the last line short

    def _key(self, block: Block) -> bytes:
        masks = (each.masked for document in block.documents for each in document if each.masked)
        marks = [(m.sentence.text, [getattr(mark, "text", "") for mark in m.sentence.marks.values()]) for m in masks]
        return fingerprint([self._settings, list(map(asdict, block.requests())), marks]).encode()

    def find(self, block: Block) -> Done | None:
        if (offset := self._offsets.get(self._key(block))) is None:
            return None
        self._stream.seek(offset)
        try:
            outcomes, going_on, counts = json.loads(self._stream.readline())
        except ValueError:  # damaged, as by a power cut
            return None
        going_on["given"] = [each if isinstance(each, str) else tuple(each) for each in going_on["given"]]
        return Done([Outcome(**outcome) for outcome in outcomes], Request(**going_on), counts)

    def add(self, block: Block, done: Done) -> None:
        result = [list(map(asdict, done.outcomes)), asdict(done.going_on), done.counts]
        self._stream.write(self._key(block) + json.dumps(result).encode() + b"\n")
        self._stream.flush()


@contextmanager
def open_journal(path: Path, settings: object) -> Iterator[Journal]:
    """The file is locked during the block, and deleted once that has ended well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    stream: IO[Any]
    # It holds the user's text, so nobody else may read it.
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as stream:
        if not try_lock(stream):
            raise UserError(f"another run is writing this output and holds {path}; wait for it, or name another")
        try:
            yield Journal(stream, settings)
        except BaseException:
            if not path.stat().st_size:
                path.unlink()
            raise
        path.unlink()
