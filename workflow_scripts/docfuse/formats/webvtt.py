"""WebVTT subtitles. All but the text of the cues is kept as it is, which a subtitle library would not do."""

import re
from collections.abc import Iterable, Iterator

from docfuse.errors import UserError
from docfuse.formats.plumbing.html_tree import unescape
from docfuse.formats.plumbing.subtitles import Dialect, Shown, parse_cues
from docfuse.formats.segments import DocumentFormat, Input, Parsed
from docfuse.garbage import without_collection

_SIGNATURE = re.compile(r"WEBVTT(?!\S)")
_TIME = r"(?:(\d{1,9}):)?(\d\d?):(\d\d?)[.,](\d{1,9})"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s+[A-Za-z]+:\S+)*\s*")
_NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION|Region:|Style:)(?!\S)")
_RUBY_TEXT = r"<rt\b[^<>]*>[^<]*(?:</rt>)?"
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\xa0": "&nbsp;", "\u200e": "&lrm;", "\u200f": "&rlm;", "\0": ""}
)
# The reading of a ruby goes with the end tag, so that it stays inside the ruby.
_DIALECT = Dialect(
    start=r"<(?!rt\b)[A-Za-z][^<>]*>",
    end=rf"(?:{_RUBY_TEXT})?</ruby>|</[^<>]*>",
    code=rf"<\d[^<>]*>|{_RUBY_TEXT}",
    line_break=r"\n",
    unescape=unescape,
    escape=lambda text: text.translate(_ESCAPES),
)


def _seconds(hours: str | None, minutes: str, seconds: str, part: str) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(f"{seconds}.{part}")


def _blocks(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each block with the number of its first line. An empty line is a block of its own."""
    block: list[str] = []
    first, has_timing = 1, False
    for number, line in enumerate(lines, 1):
        # Automatic captions start a cue with a line that holds a space.
        is_blank = not line.strip() and not (line and has_timing and "-->" in block[-1])
        if block and (is_blank or not block[0].strip() or ("-->" in line and (has_timing or len(block) > 1))):
            yield first, block
            block, first, has_timing = [], number, False
        block.append(line)
        has_timing = has_timing or "-->" in line
    if block:
        yield first, block


@without_collection()
def parse(source: Input) -> Parsed:
    text = source.text().replace("\r", "\n")
    if not _SIGNATURE.match(text.lstrip()):
        raise UserError(f"{source.file}, line 1: a WebVTT file must start with WEBVTT; for SRT give --format srt")
    cues: list[Shown] = []
    kept: list[str] = []
    for number, block in _blocks(text.split("\n")[:-1]):
        place = next((n for n, line in enumerate(block[:2]) if "-->" in line), 0)
        if timing := _TIMING.match(block[place]):
            rest = block[place][timing.end() :]
            heading = [*block[:place], timing[0].rstrip() if rest else timing[0]]
            lines = ([rest] if rest else []) + block[place + 1 :]
            span = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
            kept += [f"{line}\n" for line in heading]
            cues.append(Shown("".join(kept), "\n".join(lines), span, number + place))
            kept = ["\n"] if lines else []
        elif not block[0].strip() or _NO_CUE.match(block[0]):
            if _SIGNATURE.match(block[0]):
                block = [f"Language: {source.languages[1]}" if x.startswith("Language:") else x for x in block]
            kept += [f"{line}\n" for line in block]
        else:
            raise UserError(
                f"{source.file}, line {number + place}: a cue must start with a timing such as "
                "00:01:02.000 --> 00:01:04.500, and have no empty line inside"
            )
    return parse_cues(cues, "".join(kept), _DIALECT, source)


DOCUMENT = DocumentFormat("vtt", (".vtt",), parse, recognises_line=_SIGNATURE.match)
