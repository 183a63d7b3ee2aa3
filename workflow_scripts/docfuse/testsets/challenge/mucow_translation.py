"""MuCoW's translation suite. Its key file lists the right and the wrong words for each sentence."""

from docfuse.testsets.suite import Items, Reading, Suite, UserError, make_item


def read(reading: Reading) -> Items:
    rows = reading.side_by_side(*reading.sides, reading.files["key"])
    for number, (source, reference, key) in enumerate(rows, 1):
        if len(fields := key.split("\t")) != 5:
            raise UserError(f"{reading.files['key']}, line {number}: expected five fields between tabs")
        words = {"expected": fields[3].split(), "forbidden": fields[4].split()}
        yield make_item(reading, [source], [reference], [], labels={"corpus": fields[1]}, **words)


SUITE = Suite("mucow-translation", [{"source", "target", "key"}], read, kind="targeted")
