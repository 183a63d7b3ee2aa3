"""Voita et al.'s English-Russian consistency sets. Their text is tokenised, so it is detokenised here."""

from typing import Any

from docfuse.testsets.suite import Items, Reading, json_suite, make_item


def _items(reading: Reading, items: Any) -> Items:
    from sacremoses import MosesDetokenizer  # slow to import

    english, russian = MosesDetokenizer("en"), MosesDetokenizer("ru")
    for item in items:
        source = [english.detokenize(text.split()) for text in item["src"].split(" _eos ")]
        versions = [[russian.detokenize(text.split()) for text in version.split(" _eos ")] for version in item["dst"]]
        reference = versions.pop(item["true_ind"])
        labels = {"distance": str(item["ctx_dist"])} if "ctx_dist" in item else {}
        yield make_item(reading, source, reference, [version[-1] for version in versions], labels=labels)


SUITE = json_suite("voita", "Voita et al.'s consistency sets", _items)
