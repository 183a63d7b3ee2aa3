"""A folder or archive with one file for each document."""

from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Reading, Rows, UserError
from docfuse.formats.plumbing.pairing import aligned_documents, files_by_name, matched, without_language


def read(reading: Reading) -> Rows:
    """Pair the files by name, and their lines by position.

    Blank lines separate paragraphs here, and do not end a document. If two files differ in length, their blank lines
    are dropped before the lines are paired.
    """
    for name, texts in matched(reading, files_by_name(reading, lambda lines, _: list(lines))):
        if len(texts) == 1 and without_language(name, reading.languages[0]) != name:
            raise UserError(f"{reading.sides[0]} holds source files too ({name}); name each side's folder or `members`")
        if len(texts[0]) != len(texts[-1]):
            texts = [[line for line in lines if line.strip()] for lines in texts]
        yield from aligned_documents(reading, [iter([(name, lines)]) for lines in texts], "lines of text")


FORMAT = Format("folder", ONE_OR_TWO_SIDES, read, may_hold_paragraphs=True)
