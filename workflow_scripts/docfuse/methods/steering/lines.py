"""A document's sentences while they are steered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from docfuse.methods.steering.terms import Match
from docfuse.search.documents import Found


class Step(NamedTuple):
    """One rewriting of a sentence."""

    kind: str
    before: str
    after: str


@dataclass(eq=False)
class Line:
    source: str
    text: str
    is_fixed: bool = False
    """A fixed line is never changed, but what follows it can learn from it."""
    searches: Sequence[Found] = ()
    """Those that wrote the first text. Another search for the line reads the same context."""
    terms: Sequence[Match] = ()
    """The glossary's terms in the source."""
    steps: list[Step] = field(default_factory=list)
    settles: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def rewrite(self, kind: str, text: str) -> None:
        if text != self.text:
            self.steps.append(Step(kind, self.text, text))
            self.text = text


class Document(NamedTuple):
    lines: list[Line]
    formality: str
    settled: Mapping[str, str]
    """What held before its first line."""
    terms: Mapping[str, str]
    """Its own glossary."""
