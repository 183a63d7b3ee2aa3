"""MT-GenEval (Currey et al. 2022). Each item has a context, a reference, and that reference in the other gender."""

from collections.abc import Iterator

from docfuse.errors import UserError
from docfuse.formats.base import Reading
from docfuse.formats.plumbing.text import read_tidy_rows
from docfuse.testsets.passages import Passage
from docfuse.testsets.suite import Suite


def read(reading: Reading) -> Iterator[Passage]:
    files = reading.files
    rows = read_tidy_rows([*reading.sides, files["flipped"]], reading.encoding, reading.repairs)
    for number, (line, reference, flipped) in enumerate(rows, 1):
        if line.count("<sep>") != 1:
            raise UserError(f"{files['source']}, line {number}: expected `context <sep> sentence`")
        context, sentence = (half.strip() for half in line.split("<sep>"))
        yield Passage([sentence], [reference], [context] if context else [], wrong=[flipped])


SUITE = Suite("mt-geneval", [{"source", "target", "flipped"}], read, kind="flipped")
