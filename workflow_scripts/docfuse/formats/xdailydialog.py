"""XDailyDialog (Liu et al. 2023): a dialogue a line, whose utterances end in `__eou__`, and labels after a tab."""

from docfuse.formats.base import ONE_OR_TWO_SIDES, Format, Reading, Rows, UserError, as_document

_END = "__eou__"


def read(reading: Reading) -> Rows:
    for number, lines in enumerate(reading.side_by_side(*reading.sides), 1):
        if any(line.strip() and _END not in line for line in lines):
            raise UserError(f"{' or '.join(map(str, reading.sides))}, line {number}: no utterance ends in {_END}")
        sides = [[text for text in line.split("\t")[0].split(_END) if text.strip()] for line in lines]
        if len(sides[0]) == len(sides[-1]):
            yield from as_document(str(number), zip(*sides, strict=True))
        else:
            reading.repairs["dialogues left out, whose sides differ in their number of utterances"] += 1


FORMAT = Format("xdailydialog", ONE_OR_TWO_SIDES, read)
