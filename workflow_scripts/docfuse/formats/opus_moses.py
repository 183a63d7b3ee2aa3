"""OPUS's Moses files: two line-aligned texts, and an `.ids` file that says where each line comes from."""

import re

from docfuse.formats.base import Format, Reading, Rows, UserError

_SUBTITLES = re.compile(r"(?:^|/)(\d+/\d+)/(\d+)(?:\.xml(?:\.gz)?)?$")


def subtitle_id(path: str) -> str:
    """Shorten a path in OpenSubtitles to `year/film/subtitle`. Any other path is returned unchanged."""
    return "/".join(match.groups()) if (match := _SUBTITLES.search(path)) else path


def film_of(identifier: str | None) -> str | None:
    """The `year/film` part of a subtitle id, or None. A film has several subtitle files with nearly the same text."""
    return match[1] if identifier and (match := _SUBTITLES.search(identifier)) else None


def read(reading: Reading) -> Rows:
    """A document's id is the first path in the `.ids` file, which is that of the alphabetically first language."""
    ids, paths, identifier = reading.files["docids"], None, ""
    for number, (line, *sides) in enumerate(reading.side_by_side(ids, *reading.sides), 1):
        fields = line.split("\t")
        if len(fields) < 4:
            raise UserError(f"{ids}, line {number}: expected two paths and two lists of sentence ids, between tabs")
        if fields[:2] != paths:
            paths, identifier = fields[:2], subtitle_id(fields[0])
            yield identifier, ()
        if sides[0].strip() or sides[-1].strip():
            yield identifier, tuple(sides)


FORMAT = Format("opus-moses", [{"source", "target", "docids"}], read, has_films=True)
