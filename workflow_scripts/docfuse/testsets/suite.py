"""What defines a challenge set, and helpers for the modules that read one.

Those modules import `Reading`, `Passage` and `UserError` from here too.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from docfuse.errors import UserError
from docfuse.formats.base import Reading
from docfuse.formats.plumbing.text import read_json_file
from docfuse.testsets.passages import Passage

Items = Iterator[Passage]


@dataclass(frozen=True)
class Suite:
    """A challenge set's format. Each module in `challenge/` defines one, and `registry.py` lists it."""

    name: str
    """The value of the config's `format` key."""
    files: list[set[str]]
    """The sets of file roles that make a complete source."""
    read: Callable[[Reading], Items]
    kind: Literal["contrastive", "targeted", "flipped", "steered"] = "contrastive"
    """Whether an item has wrong versions to score, words to find in its translation, a gender-flipped reference, or a
    form of address or terms that are asked for."""


def json_suite(name: str, title: str, parse: Callable[[Reading, Any], Items]) -> Suite:
    """A contrastive set that is published as one JSON file. `parse` may assume that the JSON has the right shape."""

    def read(reading: Reading) -> Items:
        try:
            yield from parse(reading, read_json_file(reading.files["items"], reading.encoding))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise UserError(f"{reading.files['items']} is not the JSON of {title}; check the `format`") from error

    return Suite(name, [{"items"}], read)


def make_item(reading: Reading, source: list[str], reference: list[str], wrong: list[str], **others: Any) -> Passage:
    """Build an item from its sentences. The last sentence of each side is scored, and the others are its context."""
    source, reference, wrong = map(reading.tidied, (source, reference, wrong))
    return Passage(source[-1:], reference[-1:], source[:-1], reference[:-1], wrong, **others)
