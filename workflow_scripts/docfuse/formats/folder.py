"""A folder or archive with one file for each document."""

from collections import Counter, deque
from itertools import repeat

from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Reading, Rows, UserError
from docfuse.formats.plumbing.order import in_step
from docfuse.formats.plumbing.pairing import aligned_documents, files_by_name, matched, without_language


def read(reading: Reading) -> Rows:
    """Pair the files by name, and their lines by position.

    Blank lines separate paragraphs here, and do not end a document. If two files differ in length, their blank lines
    are dropped before the lines are paired. If they are equally long, their blank lines must be in the same places.
    """
    for name, texts in matched(reading, files_by_name(reading, lambda lines, _: list(lines))):
        if len(texts) == 1 and without_language(name, reading.languages[0]) != name:
            raise UserError(f"{reading.sides[0]} holds source files too ({name}); name each side's folder or `members`")
        if len(texts[0]) != len(texts[-1]):
            texts = [[line for line in lines if line.strip()] for lines in texts]
        elif len(texts) == 2 and reading.check_order:
            rows, files = zip(repeat(name), zip(*texts, strict=True)), [f"{name} of {side}" for side in reading.sides]
            deque(in_step(rows, files, Counter()), maxlen=0)
        yield from aligned_documents(reading, [iter([(name, lines)]) for lines in texts], "lines of text")


FORMAT = Format("folder", ONE_OR_TWO_SIDES, read, may_hold_paragraphs=True)
