"""Track 1 of WMT25's terminology task: a JSON object a line, with both languages and the sentence's `proper` terms."""

import json

from docfuse.testsets.suite import Items, Reading, Suite, UserError, make_item


def read(reading: Reading) -> Items:
    file = reading.files["items"]
    for number, line in enumerate(reading.lines(file), 1):
        if not line.strip():
            continue
        try:
            item = json.loads(line)
            source, reference = (item[language] for language in reading.languages)
            terms = dict(map(reading.tidied, item["proper"].items()))
            yield make_item(reading, [source], [reference], [], terms=terms)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            keys = ", ".join([*reading.languages, "proper"])
            raise UserError(f"{file}, line {number}: expected a JSON object with the keys {keys}") from error


SUITE = Suite("wmt-terminology", [{"items"}], read, kind="steered")
