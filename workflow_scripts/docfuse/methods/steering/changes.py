"""The record of what steering changed in a sentence, together with what the method changed in it."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from typing import Any

from docfuse.methods.revision.changes import ChangedWord
from docfuse.methods.revision.questions import Span
from docfuse.methods.steering.lines import Step
from docfuse.search.requests import Translation

_PIECE = re.compile(r"\w+|[^\w\s]")


@dataclass(frozen=True)
class Steered(Translation):
    source: str = ""
    steps: Sequence[Step] = ()
    revised: dict[str, Any] | None = None
    """The method's record of what it changed after the last step."""

    def changed(self) -> dict[str, Any]:
        """Each change's words are placed in the first draft and in the final text, whichever step made it."""
        versions = [self.steps[0].before, *(step.after for step in self.steps), self.text]
        edits = [_differences(*versions[place : place + 2]) for place in range(len(versions) - 1)]

        def word(place: int, old: Span, new: Span) -> dict[str, Any]:
            texts = versions[place][slice(*old)], versions[place + 1][slice(*new)]
            for earlier in reversed(edits[:place]):
                old = _moved(old, [pair[::-1] for pair in earlier])
            for later in edits[place + 1 :]:
                new = _moved(new, later)
            return asdict(ChangedWord(*texts, old, new))

        changes = [
            {"kind": step.kind, "words": [word(place, *pair) for pair in edits[place]], "judges": {}}
            for place, step in enumerate(self.steps)
        ]
        for change in self.revised["changes"] if self.revised else ():
            words = [word(len(self.steps), each["draft_span"], each["span"]) for each in change["words"]]
            changes.append(change | {"words": words})
        context = self.revised["context"] if self.revised else []
        texts = {"source": self.source, "draft": versions[0], "translation": self.text}
        return {**texts, "context": context, "changes": changes}


def approval(source: str, text: str) -> Steered:
    """The record of a sentence that was given its approved translation."""
    return Steered(text, (), source, [Step("approved", "", text)])


def _differences(old: str, new: str) -> list[tuple[Span, Span]]:
    """The stretches of words in which two texts differ. One that a text lacks is empty there."""
    pieces = [list(_PIECE.finditer(text)) for text in (old, new)]

    def span(own: Sequence[re.Match[str]], start: int, end: int) -> Span:
        before = own[start - 1].end() if start else 0
        return (own[start].start(), own[end - 1].end()) if start < end else (before, before)

    old_words, new_words = ([match[0] for match in own] for own in pieces)
    codes = SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes()
    return [(span(pieces[0], a, b), span(pieces[1], c, d)) for kind, a, b, c, d in codes if kind != "equal"]


def _moved(span: Span, edits: Sequence[tuple[Span, ...]]) -> Span:
    """Where a span lies after some edits. An end that falls inside an edit moves out to that edit's end."""
    start, end = span
    for (old_start, old_end), (new_start, new_end) in edits:
        if old_start <= span[0]:
            start = new_start if span[0] < old_end else span[0] - old_end + new_end
        if old_start < span[1]:
            end = new_end + max(0, span[1] - old_end)
    return start, max(start, end)
