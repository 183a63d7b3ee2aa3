"""SubRip subtitles. As a corpus, each file is a document, and two files are aligned by the times of their cues."""

from collections.abc import Iterator
from itertools import tee

from docfuse.corpus.documents import Segment
from docfuse.errors import UserError
from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, IdentifiedSegment, Reading, Translate, as_document, extension
from docfuse.formats.plumbing.cues import TIMING, Cue, read_cues
from docfuse.formats.plumbing.pairing import files_by_name, matched

Group = tuple[list[Cue], list[Cue]]
"""Source cues and target cues that are shown at the same time."""


def read(reading: Reading) -> Iterator[IdentifiedSegment]:
    sides = files_by_name(reading, lambda lines, name: list(read_cues(lines, name)))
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


def write(lines: Iterator[IdentifiedSegment], name: object, translate: Translate) -> Iterator[str]:
    """Translate the film as one document. Cue numbers, timings and cues without a word stay as they are."""
    ahead, behind = tee((cue, cue.speeches) for cue in read_cues((text for _, (text,) in lines), name))
    translations = translate((None, (s.text,)) for _, speeches in ahead for s in speeches if s.has_words)
    for cue, speeches in behind:
        texts = [speech.around(next(translations) if speech.has_words else speech.text) for speech in speeches]
        yield "\n".join([*cue.heading, *texts]) + "\n\n"


FORMAT = Format(
    "srt",
    ONE_OR_TWO_SIDES,
    read,
    recognises=lambda name: extension(name) == ".srt",
    write=write,
    recognises_line=TIMING.match,
)
