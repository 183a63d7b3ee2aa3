"""The record of what revision changed in a sentence, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

from docfuse.methods.revision.questions import Opinions, Span
from docfuse.methods.revision.sites import Edit, Kind
from docfuse.search.requests import Translation


@dataclass(frozen=True)
class ChangedWord:
    old: str
    new: str
    draft_span: Span
    """The characters of `old` in the draft."""
    span: Span
    """The characters of `new` in the final text."""


@dataclass(frozen=True)
class Change:
    """One decision: a pronoun or a noun, with the words that agree with it."""

    kind: Kind
    words: Sequence[ChangedWord]
    opinions: Opinions
    """By how many nats each judge prefers the change to the draft, with the context and without it."""
    log_odds: float
    """The gate's, of the change against the draft."""


@dataclass(frozen=True)
class Revised(Translation):
    """A sentence's final text, with its draft. The context is recorded where there was anything to judge."""

    source: str = ""
    draft: str = ""
    changes: Sequence[Change] = ()
    source_context: Sequence[str] = ()
    target_context: Sequence[str] = ()


def changed_words(draft: str, edits: Sequence[Edit], every_edit: Sequence[Edit]) -> list[ChangedWord]:
    """The words of `edits`, placed in the text that `every_edit` makes of the draft."""
    words = []
    for start, end, new in sorted(edits):
        moved = start + sum(len(edit.new) - (edit.end - edit.start) for edit in every_edit if edit.start < start)
        if draft[start:end] != new:
            words.append(ChangedWord(draft[start:end], new, (start, end), (moved, moved + len(new))))
    return words
