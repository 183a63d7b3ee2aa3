"""Notices text that is out of order: blank lines that shift the pairs, and a document whose rows lie apart."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from docfuse.errors import UserError
from docfuse.formats.base import IdentifiedSegment, Reading

_WAIVER = "give --no-order-check or the source's `check_order: false`"
_REMEMBERED_IDS = 500_000  # this bounds the memory


@dataclass
class _Blanks:
    """The lines of a stretch of two files that are blank in only one of them."""

    first: int = 0
    """The number of the first such line, or 0 if there is none."""
    lead: int = 0
    """How many more sentences the first file has had than the second."""

    def add(self, number: int, one: bool, other: bool) -> None:
        """Take in a line. `one` and `other` tell whether each file has text there."""
        self.first = self.first or number * (one != other)
        self.lead += one - other

    def check(self, files: Sequence[object]) -> None:
        if self.first and not self.lead:
            raise UserError(
                f"{files[0]} and {files[1]} have their blank lines in different places, first at line {self.first}, "
                f"so their sentences would be paired wrongly. Correct that; or, if those are only empty sentences, "
                f"{_WAIVER}"
            )


def in_step(
    rows: Iterable[IdentifiedSegment], files: Sequence[object], notes: Counter[str]
) -> Iterator[IdentifiedSegment]:
    """Pass on the rows of line-aligned files, and refuse a file whose blank lines are not where the last file's are.

    A line that is blank in one file may be a missing translation, as in Europarl. It is a misplaced blank line if both
    files still have the same number of sentences, in all or between two lines that are blank in both.
    """
    others = range(len(files) - 1)
    whole, stretch = [_Blanks() for _ in others], [_Blanks() for _ in others]
    lacking: set[bool] = set()
    for number, row in enumerate(rows, 1):
        last = bool(row[1][-1].strip())
        for place in others:
            if (own := bool(row[1][place].strip())) != last:
                lacking.add(own)
            elif not own:
                stretch[place].check((files[place], files[-1]))
                stretch[place] = _Blanks()
            if lacking:
                whole[place].add(number, own, last)
                stretch[place].add(number, own, last)
        yield row
    for place in others:
        for blanks in (whole[place], stretch[place]):
            blanks.check((files[place], files[-1]))
    if len(lacking) == 2:
        first = min(blanks.first for blanks in whole if blanks.first)
        notes[f"pair of files in which each has blank lines that the other lacks; check line {first}"] += 1


class DocumentOrder:
    """Follows the document ids of a table's rows, and refuses one that comes back after another."""

    def __init__(self, reading: Reading) -> None:
        self._reading, self._current, self._seen = reading, "", set[str]()

    def check(self, identifier: str, line: int) -> None:
        if identifier == self._current or not self._reading.check_order:
            return
        if identifier in self._seen:
            raise UserError(
                f"{self._reading.table_file}, line {line}: the document '{identifier}' goes on after another one. "
                "Sort the rows by document, with each one's sentences in order; or, to start a new document at every "
                f"change of id, {_WAIVER}"
            )
        if len(self._seen) == _REMEMBERED_IDS:
            self._seen.clear()
        self._seen.update(filter(None, [identifier]))
        self._current = identifier
