"""Parses subtitles into cues, takes the markup off a cue's text, and puts it back around a translation.

The libraries `srt` and `pysubs2` do not fit. Both rewrite timing lines, which a translation must keep as they are, and
neither reads a timing such as `0:0:1 ---> 0:0:2`. `srt` also takes `,5` for 5 ms rather than 500.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from docfuse.errors import UserError
from docfuse.formats.plumbing.limits import DOCUMENT, overlong_document

_TIME = r"(\d+):(\d\d?):(\d\d?)(?:[,.:](\d+))?"
TIMING = re.compile(rf"\s*{_TIME}\s*-+>\s*{_TIME}")
_TAG = r"(?i:</?(?:[ibus]|font)\b[^<>]*>)|\{\\[^{}]*\}"
_MARK = re.compile(rf"({_TAG}|\n)")
_DASH = re.compile(rf"(?:{_TAG}|\s)*[-–—](?!\d)")
_OPENING = re.compile(rf"(?:{_TAG}|[\s♪♫]|[-–—](?!\d))*")
_CLOSING = re.compile(rf"(?:{_TAG}|[\s♪♫]){{0,40}}\Z")


@dataclass(frozen=True)
class Speech:
    """What one speaker says in a cue: the plain text, and the markup before, after and inside it."""

    before: str
    text: str
    after: str
    marks: tuple[tuple[float, str], ...]
    """The tags and line breaks inside, each with the fraction of the text that comes before it."""

    @classmethod
    def of(cls, marked: str) -> "Speech":
        start = opening.end() if (opening := _OPENING.match(marked)) else 0
        end = closing.start() if (closing := _CLOSING.search(marked, start)) else len(marked)
        parts = _MARK.split(marked[start:end].replace("\n", "\n "))
        *places, length = accumulate(map(len, parts[::2]))
        marks = tuple((place / max(length, 1), mark) for place, mark in zip(places, parts[1::2], strict=True))
        return cls(marked[:start], " ".join("".join(parts[::2]).split()), marked[end:], marks)

    @property
    def has_words(self) -> bool:
        return any(map(str.isalpha, self.text))

    def around(self, translation: str) -> str:
        """Put the markup around a translation.

        Each inner mark goes to the gap between words that is as far through the translation as the mark was through the
        source.
        """
        words = translation.split(" ")
        gaps = [0, *accumulate(len(word) + 1 for word in words)]
        before, after, breaks = [""] * len(gaps), [""] * len(gaps), set()
        least = 0
        for share, mark in self.marks:
            gap = max(least, min(range(len(gaps)), key=lambda n: abs(gaps[n] - share * gaps[-1])))
            if mark == "\n":
                breaks.add(min(max(gap, 1), len(words) - 1))
            elif mark.startswith("</"):
                least = max(gap, min(least + 1, len(words)))
                after[least] += mark
            else:
                least = min(gap, len(words) - 1)
                before[least] += mark
        spaces = ["", *("\n" if n in breaks else " " for n in range(1, len(words)))]
        text = "".join(spaces[n] + before[n] + word + after[n + 1] for n, word in enumerate(words))
        return self.before + text + self.after


@dataclass
class Cue:
    heading: list[str]
    """The cue's number, if it has one, and its timing line, exactly as they were written."""
    lines: list[str] = field(default_factory=list)

    @property
    def span(self) -> tuple[float, float]:
        """The cue's start and end, in seconds."""
        timing = TIMING.match(self.heading[-1])
        assert timing
        start, end = (
            3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{part or 0}")
            for hours, minutes, seconds, part in (timing.groups()[:4], timing.groups()[4:])
        )
        return start, end

    @property
    def speeches(self) -> list[Speech]:
        """The cue's text, split by speaker. A dash at the start of a line marks a new speaker."""
        groups: list[str] = []
        for line in self.lines:
            groups.append(line if not groups or _DASH.match(line) else f"{groups.pop()}\n{line}")
        return list(map(Speech.of, groups))


def read_cues(lines: Iterable[str], name: object) -> Iterator[Cue]:
    cue, size = Cue([]), 0
    for number, line in enumerate(lines, 1):
        if TIMING.match(line):
            counter = [cue.lines.pop()] if cue.lines and cue.lines[-1].strip().isdecimal() else []
            if cue.heading:
                yield cue
            elif cue.lines:
                raise UserError(f"{name} is not SRT: there is text before its first cue, which is at line {number}")
            cue, size = Cue([*counter, line]), 0
        elif re.search(r"\d[:,.]\d+\s*-->|-->\s*\d+[:,.]\d", line):
            raise UserError(f"{name}, line {number}: a timing must read 00:01:02,000 --> 00:01:04,500")
        elif line.strip():
            cue.lines.append(line.strip())
            if (size := size + len(line)) > DOCUMENT:
                raise overlong_document(name)
    if cue.heading:
        yield cue
    elif cue.lines:
        raise UserError(f"{name} is not SRT: it has no timing such as 00:01:02,000 --> 00:01:04,500")
