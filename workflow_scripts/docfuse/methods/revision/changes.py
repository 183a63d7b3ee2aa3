"""The record of what revision changed in a sentence, and why."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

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
    """The gate's log-odds of the change against the draft."""

    def as_json(self) -> dict[str, Any]:
        judges = {
            judge: {"with_context": round(opinion.in_context, 3), "without_context": round(opinion.alone, 3)}
            for judge, opinion in self.opinions.items()
        }
        words = [asdict(word) for word in self.words]
        return {"kind": self.kind, "words": words, "judges": judges, "log_odds": round(self.log_odds, 3)}


@dataclass(frozen=True)
class Revised(Translation):
    """A sentence's final text, with its draft. The context is recorded where there was anything to judge."""

    source: str = ""
    draft: str = ""
    changes: Sequence[Change] = ()
    source_context: Sequence[str] = ()
    target_context: Sequence[str] = ()

    def changed(self) -> dict[str, Any] | None:
        if not self.changes:
            return None
        pairs = zip(self.source_context, self.target_context, strict=True)
        return {
            "source": self.source,
            "draft": self.draft,
            "translation": self.text,
            "context": [{"source": source, "translation": target} for source, target in pairs],
            "changes": [change.as_json() for change in self.changes],
        }


def changed_words(draft: str, edits: Sequence[Edit], every_edit: Sequence[Edit]) -> list[ChangedWord]:
    """The words of `edits`, placed in the text that `every_edit` makes of the draft."""
    words = []
    for start, end, new in sorted(edits):
        moved = start + sum(len(edit.new) - (edit.end - edit.start) for edit in every_edit if edit.start < start)
        if draft[start:end] != new:
            words.append(ChangedWord(draft[start:end], new, (start, end), (moved, moved + len(new))))
    return words
