"""Puts the user's own text in place of the stand-ins in the record of what context changed in a sentence."""

from collections.abc import Sequence
from typing import Any

from docfuse.translation.masking import Masked

Change = dict[str, Any]


def restored(change: Change, masked: Masked) -> Change:
    """The record with the sentence's own atoms, and with the places of its changed words moved accordingly."""

    def moved(word: dict[str, Any]) -> dict[str, Any]:
        texts = {"draft_span": change["draft"], "span": change["translation"]}
        return word | {key: [len(masked.restored(text[:end])) for end in word[key]] for key, text in texts.items()}

    texts = {key: masked.restored(change[key]) for key in ("source", "draft", "translation")}
    return (
        change | texts | {"changes": [each | {"words": list(map(moved, each["words"]))} for each in change["changes"]]}
    )


def with_context_restored(change: Change, earlier: Sequence[Masked]) -> Change:
    """`earlier` are the sentences before this one, oldest first."""
    remaining, context = iter(reversed(earlier)), []
    for pair in reversed(change["context"]):
        masked = next((each for each in remaining if each.text == pair["source"]), None)
        context.append({side: masked.restored(text) for side, text in pair.items()} if masked else pair)
    return change | {"context": context[::-1]}
