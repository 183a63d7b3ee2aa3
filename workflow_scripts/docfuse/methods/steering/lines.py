"""A document's sentences while they are steered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from docfuse.models.scorer import Prompt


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
    prompt: Prompt | None = None
    """What the search read when it wrote the text, if that held context."""
    steps: list[Step] = field(default_factory=list)
    settles: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def rewrite(self, kind: str, text: str) -> None:
        if text != self.text:
            self.steps.append(Step(kind, self.text, text))
            self.text = text


class Document(NamedTuple):
    lines: list[Line]
    settled: Mapping[str, str]
    """What held before its first line."""
    terms: Mapping[str, str]
    """Its own glossary."""
