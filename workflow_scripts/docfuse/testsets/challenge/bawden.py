"""Bawden et al.'s English-French sets for anaphora and lexical choice."""

from typing import Any

from docfuse.testsets.suite import Items, Reading, json_suite, make_item


def _items(reading: Reading, blocks: Any) -> Items:
    for key in sorted(blocks, key=int):
        block = blocks[key]
        for example in block.get("examples") or [{"src": block["src"], "trg": pair} for pair in block["trg"]]:
            pair, kind = example["trg"], "correct" if "correct" in example["trg"] else "semi-correct"
            labels = {"type": pair.get("type") or block["type"], "block": key}
            labels |= {"reference": kind} if "src" in block else {}
            yield make_item(reading, example["src"], pair[kind], pair["incorrect"][-1:], labels=labels, origin=key)


SUITE = json_suite("bawden", "Bawden et al.'s anaphora or lexical choice", _items)
