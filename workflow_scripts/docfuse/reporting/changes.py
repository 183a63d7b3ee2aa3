"""Shows the words that context changed: as a file of their own for `--changes`, and as examples in the report."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from docfuse.errors import UserError
from docfuse.files import atomic_text
from docfuse.reporting.pages import template
from docfuse.search.requests import Translation

ChangedSentence = dict[str, Any]
"""A sentence and its changes, as docs/formats.md describes it."""

_DRAWN_PER_EFFECT = 3


@contextmanager
def changes_file(path: Path) -> Iterator[Callable[[Translation], None]]:
    """Yield a function that takes each translated sentence in turn. The file appears once the block has ended well."""
    if (suffix := path.suffix.lower()) not in (".html", ".htm", ".jsonl"):
        raise UserError(f"--changes {path}: the name must end in .html or .jsonl")
    changed: list[ChangedSentence] = []
    count = 0

    def note(sentence: Translation) -> None:
        nonlocal count
        count += 1
        if record := sentence.changed():
            changed.append({"sentence": count, **record})

    with atomic_text(path) as stream:
        yield note
        if suffix == ".jsonl":
            stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in changed)
        else:
            stream.writelines(template("changes_page.html").generate(changed=changed, sentences=count))


def drawn_changes(changed: Sequence[ChangedSentence]) -> dict[str, tuple[int, list[ChangedSentence]]]:
    """For each effect on the sentence's chrF, how many sentences it has, and some of them drawn at random."""
    from docfuse.reporting.examples import changes

    found = changes(*([record[side] for record in changed] for side in ("draft", "translation", "reference")))
    drawn = {
        effect: random.Random(1).sample(list(own), min(_DRAWN_PER_EFFECT, len(own))) for effect, own in found.items()
    }
    return {effect: (len(found[effect]), [changed[place] for place in places]) for effect, places in drawn.items()}
