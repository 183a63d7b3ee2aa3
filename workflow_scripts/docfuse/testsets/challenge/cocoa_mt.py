"""CoCoA-MT (Nădejde et al. 2022). Each segment has a reference in the wanted form of address, and one in the other.

`[F]` and `[/F]` enclose the phrases in which the two differ.
"""

import re

from docfuse.testsets.suite import Items, Reading, Suite, make_item

_PHRASE = re.compile(r"\[F\](.*?)\[/F\]")


def read(reading: Reading) -> Items:
    for source, wanted, other in reading.side_by_side(*reading.sides, reading.files["flipped"]):
        expected, forbidden = (reading.tidied(_PHRASE.findall(line)) for line in (wanted, other))
        yield make_item(reading, [source], [_PHRASE.sub(r"\1", wanted)], [], expected=expected, forbidden=forbidden)


SUITE = Suite("cocoa-mt", [{"source", "target", "flipped"}], read, kind="steered")
