"""SubRip subtitles. As a corpus, each file is a document, and two files are aligned by the times of their cues.

The libraries `srt` and `pysubs2` do not fit. Both rewrite timing lines, which a translation must keep as they are, and
neither reads a timing such as `0:0:1 ---> 0:0:2`. `srt` also takes `,5` for 5 ms rather than 500.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from docfuse.corpus.documents import Segment
from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Reading, Rows, UserError, as_document, extension
from docfuse.formats.plumbing import limits
from docfuse.formats.plumbing.pairing import files_by_name, matched
from docfuse.formats.plumbing.subtitles import Dialect, Shown, parse_cues
from docfuse.formats.segments import DocumentFormat, Input, Parsed
from docfuse.garbage import without_collection

_TIME = r"(\d{1,99}):(\d\d?):(\d\d?)(?:[,.:](\d+))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-+>\s*{_TIME}")
_SETTINGS = re.compile(r"(?:\s*[A-Za-z]+\d?:\S+)*\s*")
_FAULTY_TIMING = re.compile(
    r"\d[:,.]\d+\s*-->|-->\s*\d+[:,.]\d|^\s*\d+:[\d:]+[,.]\d+[\s=>→–—-]+\d+:[\d:]+[,.]\d+\s*$|^\s*\d+:[\d:,.]+\s*->"
)
_NAMES = r"(?i:[ibus]|font)\b"
_CODE = r"\{\\[^{}]*\}"
_TAG = rf"</?{_NAMES}[^<>]*>|{_CODE}"
_DASH = re.compile(rf"(?:{_TAG}|\s)*[-–—](?!\d)")
_OPENING = re.compile(rf"(?:{_TAG}|[\s♪♫]|[-–—](?!\d))*")
_CLOSING = re.compile(rf"(?:{_TAG}|[\s♪♫]){{0,40}}\Z")
_LIKE_MARKUP = re.compile(rf"<(?=/?{_NAMES})|\{{(?=\\)|\\(?=N)|-(?=>)")


def _escape(text: str) -> str:
    """SRT has no escapes, so an invisible word joiner goes into whatever would be read as markup."""
    return _LIKE_MARKUP.sub("\\g<0>\u2060", text)


_DIALECT = Dialect(rf"<{_NAMES}[^<>]*>", rf"</{_NAMES}[^<>]*>", _CODE, r"\n|\\N", str, _escape)


def _without_markup(speech: str) -> str:
    start = opening.end() if (opening := _OPENING.match(speech)) else 0
    end = closing.start() if (closing := _CLOSING.search(speech, start)) else len(speech)
    return " ".join(re.sub(_TAG, "", speech[start:end]).split())


def _seconds(hours: str, minutes: str, seconds: str, part: str | None) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{part or 0}")


@dataclass
class Cue:
    heading: list[str]
    """The cue's number, if it has one, and its timing line, exactly as they were written."""
    lines: list[str] = field(default_factory=list)
    line: int = 0
    """The number of the timing line in the file."""

    @property
    def span(self) -> tuple[float, float]:
        """The cue's start and end, in seconds."""
        timing = _TIMING.match(self.heading[-1])
        assert timing
        return _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])

    @property
    def speeches(self) -> list[str]:
        """The cue's plain text, split by speaker. A dash at the start of a line marks a new speaker."""
        groups: list[list[str]] = []
        for line in (part for whole in self.lines for part in whole.split("\\N")):
            if not groups or _DASH.match(line):
                groups.append([])
            groups[-1].append(line)
        return [_without_markup("\n".join(group)) for group in groups]


Group = tuple[list[Cue], list[Cue]]
"""Source cues and target cues that are shown at the same time."""


def _ends_in_counter(cue: Cue, blank_before: bool, blank_after: bool) -> bool:
    """True if the last line before a timing is the next cue's number, rather than a number in this cue's text."""
    if not cue.lines or not cue.lines[-1].isdecimal():
        return False
    if len(cue.heading) == 1:
        return blank_before and not blank_after
    return not cue.heading or blank_before or not blank_after or cue.lines[-1] == str(int(cue.heading[0][-9:]) + 1)


def _cues(lines: Iterable[str], name: object) -> Iterator[Cue]:
    cue, size, blank_before, blank_after = Cue([]), 0, False, False
    for number, line in enumerate((part for whole in lines for part in whole.split("\r")), 1):
        if timing := _TIMING.match(line):
            counter = [cue.lines.pop()] if _ends_in_counter(cue, blank_before, blank_after) else []
            if cue.heading:
                yield cue
            elif cue.lines:
                raise UserError(f"{name} is not SRT: there is text before its first cue, which is at line {number}")
            settings = _SETTINGS.match(line, timing.end())
            text = line[settings.end() :].strip() if settings else ""
            heading = line.rstrip().removesuffix(text).rstrip() if text else line
            cue, size, blank_before = Cue([*counter, heading], [text] if text else [], number), 0, False
        elif _FAULTY_TIMING.search(line):
            raise UserError(f"{name}, line {number}: a timing must read 00:01:02,000 --> 00:01:04,500")
        elif line.strip():
            cue.lines.append(line.strip())
            blank_before = blank_after
            if (size := size + len(line)) > limits.DOCUMENT:
                raise limits.overlong_document(name)
        blank_after = not line.strip()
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
    return [speech for cue in cues for speech in cue.speeches]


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


@without_collection()
def parse(source: Input) -> Parsed:
    shown, after = [], ""
    for cue in _cues(limits.one_document(source.lines, source.file), source.file):
        heading = "".join(f"{line}\n" for line in cue.heading)
        shown.append(Shown(after + heading, "\n".join(cue.lines), cue.span, cue.line))
        after = "\n\n" if cue.lines else "\n"
    return parse_cues(shown, after, _DIALECT, source)


def _is_srt(file_name: str) -> bool:
    return extension(file_name) == ".srt"


def _is_timing(line: str) -> bool:
    """Times without fractions may also begin a line of prose, such as one of a timetable."""
    timing = _TIMING.match(line)
    return bool(timing and (timing[4] or not line[timing.end() :].strip()))


FORMAT = Format("srt", ONE_OR_TWO_SIDES, read, recognises=_is_srt)
DOCUMENT = DocumentFormat("srt", (".srt",), parse, recognises_line=_is_timing)
