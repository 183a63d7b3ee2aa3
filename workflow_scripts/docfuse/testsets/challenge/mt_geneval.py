"""MT-GenEval (Currey et al. 2022). Each item has a context, a reference, and that reference in the other gender."""

from docfuse.testsets.suite import Items, Passage, Reading, Suite, UserError


def read(reading: Reading) -> Items:
    files = reading.files
    rows = list(map(reading.tidied, reading.side_by_side(*reading.sides, files["flipped"])))
    for number, (line, reference, flipped) in enumerate(rows, 1):
        if line.count("<sep>") != 1:
            raise UserError(f"{files['source']}, line {number}: expected `context <sep> sentence`")
        context, sentence = (half.strip() for half in line.split("<sep>"))
        yield Passage([sentence], [reference], [context] if context else [], wrong=[flipped])


SUITE = Suite("mt-geneval", [{"source", "target", "flipped"}], read, kind="flipped")
