"""Fitting text into what the models can read, and prompts into batches."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from docfuse.models.ensemble import Ensemble
from docfuse.models.scorer import Ids

T = TypeVar("T")


def source_limit(models: Ensemble) -> int:
    """Return the most subwords of a source with its context: half the positions, so that a longer target fits."""
    return models.max_positions // 2


def split_overlong(sentence: Ids, models: Ensemble, counts: Counter[str]) -> list[Ids]:
    """Cut a sentence that is too long for the models into parts, between words where possible."""
    limit, parts = max(1, source_limit(models) - 1), []
    if len(sentence) > limit:
        counts["overlong lines translated in parts"] += 1
    while len(sentence) > limit:
        cut = next((i for i in range(limit, 0, -1) if models.vocabulary.starts_word(sentence[i])), limit)
        parts.append(sentence[:cut])
        sentence = sentence[cut:]
    return [*parts, sentence] if sentence else parts


def recent(sentences: Sequence[Ids], count: int, joined: int, room: int, counts: Counter[str]) -> tuple[Ids, ...]:
    """Return the last `count` sentences, without the oldest ones if they need more than `room` positions.

    A model reads the last `joined` of them as one text. Any before those are read one by one, and need no room.
    """
    wanted = kept = tuple(sentences[max(0, len(sentences) - count) :])
    while kept and sum(len(sentence) + 1 for sentence in kept[max(0, len(kept) - joined) :]) > max(room, 0):
        kept = kept[1:]
    if kept != wanted:
        counts["sentences with their context shortened"] += 1
    return kept


def batches(items: Iterable[T], length: Callable[[T], int], rows: int, tokens: int) -> Iterator[list[T]]:
    """Group items of similar length into batches of at most `rows` items and at most `tokens` padded tokens."""
    batch: list[T] = []
    for item in sorted(items, key=length):
        if batch and (len(batch) >= rows or (len(batch) + 1) * length(item) > tokens):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch
