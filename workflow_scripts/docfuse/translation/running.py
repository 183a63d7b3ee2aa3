"""Translates a pile of files as one stream, writes each as soon as it is done, and reports the faults."""

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from docfuse.errors import UserError
from docfuse.formats.plumbing.text import STANDARD_INPUT
from docfuse.formats.segments import Parsed, Segment, plain_text
from docfuse.search.requests import Translation
from docfuse.translation.journal import open_journal
from docfuse.translation.outputs import is_stream, opened_output, remove_drafts_of
from docfuse.translation.pile import Document, Pile
from docfuse.translation.pipeline import Pipeline, Result

logger = logging.getLogger(__name__)

_END = Segment((), line=-1, starts_document=True)  # follows the segments of each file
_NAMED = 5  # of the files that are left out


class _Faulty(Exception):
    """Keeps a file with faults from being written."""


@dataclass(frozen=True)
class _Noted(Translation):
    record: dict[str, Any] | None = None

    def changed(self) -> dict[str, Any] | None:
        return self.record


@dataclass
class Run:
    pipeline: Pipeline
    is_strict: bool = False
    note: Callable[[Translation], None] | None = None
    """Is shown what context changed in each sentence, in order."""
    write: Callable[[Iterator[Result]], Iterator[bytes]] | None = None
    """Writes the results in place of the file's format."""
    is_waiting: Callable[[], bool] | None = None
    faults: Counter[str] = field(default_factory=Counter)
    """How many sentences have each kind of fault."""

    def translate(self, pile: Pile) -> None:
        if pile.left_out:
            names = ", ".join(map(str, pile.left_out[:_NAMED])) + (", …" if len(pile.left_out) > _NAMED else "")
            logger.warning(
                "files left out, since their format cannot be translated: %d (%s)", len(pile.left_out), names
            )
        with open_journal(pile.journal, self.pipeline.identity) if pile.journal else nullcontext() as journal:
            if journal:  # which holds the output's lock
                remove_drafts_of(document.output.resolve() for document in pile.documents)
            waiting: deque[Parsed] = deque()
            results = self.pipeline.translate(_segments(pile, waiting), journal, self.is_waiting)
            for document in pile.documents:
                first = next(results)  # by now the file has been parsed
                name = "standard input" if document.source.file == STANDARD_INPUT else document.source.file
                self._write(document, waiting.popleft(), self._own(f"{name}, {document.format.unit}", first, results))
            self._sum_up()

    def translate_lines(self, documents: Iterable[Sequence[str]]) -> Iterator[list[str]]:
        """Yield the translation of each document that is given as a list of lines."""
        numbered = ([*(Segment([line], n) for n, line in enumerate(lines, 1)), _END] for lines in documents)
        results = self.pipeline.translate(chain.from_iterable(numbered))
        for number, first in enumerate(results, 1):
            yield [plain_text(each.content) for each in self._own(f"document {number}, line", first, results)]

    def _own(self, name: str, result: Result, later: Iterator[Result]) -> Iterator[Result]:
        """The results of one file, each reported as it passes. A line's number is put after `name`."""
        while result.segment is not _END:
            for outcome in result.outcomes:
                for _, description in outcome.faults:
                    logger.warning("%s %d: %s", name, result.segment.line, description)
                self.faults.update({kind for kind, _ in outcome.faults})
                if self.note:
                    self.note(_Noted("", record=outcome.change))
            yield result
            result = next(later)

    def _write(self, document: Document, parsed: Parsed, results: Iterator[Result]) -> None:
        faults, is_file = self.faults.total(), not is_stream(document.output)
        pieces = self.write(results) if self.write else parsed.write(result.content for result in results)
        with suppress(_Faulty), opened_output(document.output) as stream:
            for piece in pieces:
                stream.write(piece)
                if not is_file:
                    stream.flush()
            deque(results, maxlen=0)  # a writer need not ask for more than its file has
            if self.is_strict and self.faults.total() > faults:
                raise _Faulty

    def _sum_up(self) -> None:
        for what, count in self.pipeline.counts.items():
            logger.warning("%s: %d", what, count)
        for kind, count in self.faults.items():
            logger.warning("sentences with %s: %d", kind, count)
        if self.is_strict and self.faults:
            raise UserError(
                "some translations failed their checks, and no file with such a fault was written; correct the lines "
                "above, or run again without --strict"
            )


def _segments(pile: Pile, parsed: deque[Parsed]) -> Iterator[Segment]:
    """Parse one file after another, and leave each in `parsed` to be written."""
    for document in pile.documents:
        parsed.append(document.parse())
        yield from parsed[-1].segments
        yield _END
