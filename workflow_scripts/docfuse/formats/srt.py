"""SubRip subtitles. As a corpus, each file is a document, and two files are aligned by the times of their cues.

To translate a cue, its markup is taken off the text and put back around the translation.

The libraries `srt` and `pysubs2` do not fit. Both rewrite timing lines, which a translation must keep as they are, and
neither reads a timing such as `0:0:1 ---> 0:0:2`. `srt` also takes `,5` for 5 ms rather than 500.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, tee

from docfuse.corpus.documents import Segment
from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Reading, Rows, UserError, as_document, extension
from docfuse.formats.plumbing.limits import DOCUMENT, overlong_document
from docfuse.formats.plumbing.pairing import files_by_name, matched

_TIME = r"(\d+):(\d\d?):(\d\d?)(?:[,.:](\d+))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-+>\s*{_TIME}")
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


def _seconds(hours: str, minutes: str, seconds: str, part: str | None) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{part or 0}")


@dataclass
class Cue:
    heading: list[str]
    """The cue's number, if it has one, and its timing line, exactly as they were written."""
    lines: list[str] = field(default_factory=list)

    @property
    def span(self) -> tuple[float, float]:
        """The cue's start and end, in seconds."""
        timing = _TIMING.match(self.heading[-1])
        assert timing
        return _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])

    @property
    def speeches(self) -> list[Speech]:
        """The cue's text, split by speaker. A dash at the start of a line marks a new speaker."""
        groups: list[str] = []
        for line in self.lines:
            groups.append(line if not groups or _DASH.match(line) else f"{groups.pop()}\n{line}")
        return list(map(Speech.of, groups))


Group = tuple[list[Cue], list[Cue]]
"""Source cues and target cues that are shown at the same time."""


def _cues(lines: Iterable[str], name: object) -> Iterator[Cue]:
    cue, size = Cue([]), 0
    for number, line in enumerate(lines, 1):
        if _TIMING.match(line):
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


def read(reading: Reading) -> Rows:
    sides = files_by_name(reading, lambda lines, name: list(_cues(lines, name)))
    for name, films in matched(reading, sides):
        if len(films) == 1:
            yield from as_document(name, zip(_texts(films[0])))
            continue
        groups = list(_simultaneous(*(sorted(film, key=lambda cue: cue.span) for film in films)))
        alone = sum(not all(group) for group in groups)
        if alone > len(groups) / 2:
            files = " and ".join(map(str, reading.sides))
            raise UserError(f"{files}, document {name}: most cues have none at the same time; synchronise the two")
        if alone and len(films[0]) == len(films[1]):
            reading.repairs["films with as many cues on each side, but not at the same times; is one shifted?"] += 1
        if alone:
            reading.repairs["cues with none at the same time on the other side"] += alone
        yield from as_document(name, (segment for group in groups for segment in _pairs(group)))


def _texts(cues: list[Cue]) -> list[str]:
    return [speech.text for cue in cues for speech in cue.speeches]


def _pairs(group: Group) -> list[Segment]:
    """Pair the speeches one by one if both sides have as many cues and speeches. Otherwise join each side's text."""
    source, target = map(_texts, group)
    is_alike = len(source) == len(target) and len(group[0]) == len(group[1])
    return list(zip(source, target, strict=True)) if is_alike else [(" ".join(source), " ".join(target))]


def _overlap(one: Cue, other: Cue) -> bool:
    """True if the two cues overlap for at least half the duration of the shorter one."""
    (a, b), (c, d) = one.span, other.span
    return min(b, d) - max(a, c) >= min(b - a, d - c) / 2


def _simultaneous(source: list[Cue], target: list[Cue]) -> Iterator[Group]:
    """Split the cues into the smallest groups such that cues that overlap are in the same group."""
    group: Group = ([], [])
    ordered = sorted([*((c.span, 0, c) for c in source), *((c.span, 1, c) for c in target)], key=lambda c: c[:2])
    for _, side, cue in ordered:
        if any(group) and not any(_overlap(cue, other) for other in group[1 - side][-3:]):
            yield group
            group = ([], [])
        group[side].append(cue)
    if any(group):
        yield group


def write(lines: Rows, name: object, translate) -> Iterator[str]:
    """Translate the film as one document. Cue numbers, timings and cues without a word stay as they are."""
    ahead, behind = tee((cue, cue.speeches) for cue in _cues((text for _, (text,) in lines), name))
    translations = translate((None, (s.text,)) for _, speeches in ahead for s in speeches if s.has_words)
    for cue, speeches in behind:
        texts = [speech.around(next(translations) if speech.has_words else speech.text) for speech in speeches]
        yield "\n".join([*cue.heading, *texts]) + "\n\n"


def _is_srt(file_name: str) -> bool:
    return extension(file_name) == ".srt"


FORMAT = Format("srt", ONE_OR_TWO_SIDES, read, recognises=_is_srt)
