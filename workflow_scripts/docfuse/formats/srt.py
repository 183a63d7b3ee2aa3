"""Subtitles as a corpus: a file is a document, and two files are aligned by their times."""

from collections.abc import Iterator

from docfuse.corpus.documents import Segment
from docfuse.errors import UserError
from docfuse.formats.folders import files_by_name
from docfuse.formats.reading import Reading, Row, document_rows, matched
from docfuse.formats.subtitles import Cue, read_cues

Group = tuple[list[Cue], list[Cue]]


def read(reading: Reading) -> Iterator[Row]:
    sides = files_by_name(reading, lambda lines, name: list(read_cues(lines, name)))
    for name, films in matched(reading, sides):
        if len(films) == 1:
            yield from document_rows(name, zip(_texts(films[0])))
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
        yield from document_rows(name, (segment for group in groups for segment in _pairs(group)))


def _texts(cues: list[Cue]) -> list[str]:
    return [speech.text for cue in cues for speech in cue.speeches]


def _pairs(group: Group) -> list[Segment]:
    source, target = map(_texts, group)
    is_alike = len(source) == len(target) and len(group[0]) == len(group[1])
    return list(zip(source, target, strict=True)) if is_alike else [(" ".join(source), " ".join(target))]


def _overlap(one: Cue, other: Cue) -> bool:
    """For at least half of the shorter one."""
    (a, b), (c, d) = one.span, other.span
    return min(b, d) - max(a, c) >= min(b - a, d - c) / 2


def _simultaneous(source: list[Cue], target: list[Cue]) -> Iterator[Group]:
    """The smallest groups that no overlap crosses."""
    group: Group = ([], [])
    ordered = sorted([*((c.span, 0, c) for c in source), *((c.span, 1, c) for c in target)], key=lambda c: c[:2])
    for _, side, cue in ordered:
        if any(group) and not any(_overlap(cue, other) for other in group[1 - side][-3:]):
            yield group
            group = ([], [])
        group[side].append(cue)
    if any(group):
        yield group
