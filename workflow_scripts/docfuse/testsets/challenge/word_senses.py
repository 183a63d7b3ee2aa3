"""ContraWSD and MuCoW's scoring suite, which test word senses and share one JSON layout."""

from typing import Any

from docfuse.testsets.suite import Items, Reading, json_suite, make_item

_FREQUENCIES = (20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)  # the upper ends of the frequency classes


def _items(reading: Reading, items: Any) -> Items:
    for item in items:
        labels = {"sense": f"{item['ambig word']}:{item['sense']}"}
        if counts := [value for key, value in item.items() if key.startswith("frequency of sense/ambig word")]:
            seen = int(counts[0].split("/")[0])
            labels["frequency"] = next((f"<={most}" for most in _FREQUENCIES if seen <= most), f">{_FREQUENCIES[-1]}")
        elif "origin" in item:
            labels["corpus"] = item["origin"]
        if wrong := [error["contrastive"] for error in item["errors"]]:
            yield make_item(reading, [item["source"]], [item["reference"]], wrong, labels=labels)
        else:
            reading.repairs["items without a wrong version skipped"] += 1


CONTRAWSD = json_suite("contrawsd", "ContraWSD or MuCoW", _items)
MUCOW = json_suite("mucow", "ContraWSD or MuCoW", _items)
