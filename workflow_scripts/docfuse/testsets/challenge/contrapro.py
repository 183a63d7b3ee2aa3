"""ContraPro (Müller et al. 2018), read from its JSON with context from OpenSubtitles, or from its text export."""

import re
from collections import Counter, deque
from itertools import accumulate, pairwise
from typing import Any

from docfuse.corpus.documents import Segment
from docfuse.formats.opus_moses import subtitle_id
from docfuse.formats.plumbing.text import read_json_file, tidy
from docfuse.testsets.exclusion import wording
from docfuse.testsets.suite import Items, Passage, Reading, Suite, UserError

Place = tuple[str, int]
"""A document's name, and a line in it counted from 1."""
_MOST_DISAGREEMENT = 0.05


def _from_subtitles(reading: Reading) -> Items:
    """Take the items' sentences from the JSON, and the lines before them from OpenSubtitles' Moses files."""
    file, repairs = reading.files["items"], reading.repairs
    try:
        items = read_json_file(file)
        places = [(item["document id"], int(item["segment id"])) for item in items]
        texts = [reading.tidied(_texts(item)) for item in items]
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{file} is not ContraPro's JSON list; check the file and the `format`") from error
    windows = _windows(reading, set(places))
    unlike = [
        place
        for place, (_, reference, *_) in zip(places, texts, strict=True)
        if place not in windows or wording(tidy(windows[place][-1][1], Counter())) != wording(reference)
    ]
    if len(windows) < len(set(places)) or len(unlike) > _MOST_DISAGREEMENT * len(items):
        raise UserError(
            f"{len(unlike)} of the {len(items)} items in {file} are not at their place in {reading.files['target']}, "
            f"such as line {unlike[0][1]} of {unlike[0][0]}; use OpenSubtitles 2018's de-en Moses files, unfiltered"
        )
    if unlike:
        repairs["items whose corpus line has other words"] += len(unlike)
    for item, place, (source, reference, *wrong) in zip(items, places, texts, strict=True):
        before = [reading.tidied(row) for row in windows[place][:-1]]
        yield _passage(item, source, reference, wrong, before)


def _texts(item: dict[str, Any]) -> list[str]:
    return [item["src segment"], item["ref segment"], *(error["contrastive"] for error in item["errors"])]


def _windows(reading: Reading, places: set[Place]) -> dict[Place, list[Segment]]:
    """Find the corpus line at each place, with the lines before it.

    Lines are counted for each German file, and the count goes on if that file is later aligned to a second English one.
    """
    recent: dict[str, deque[Segment]] = {name: deque(maxlen=reading.context + 1) for name, _ in places}
    lengths, windows, path, name = Counter[str](), {}, None, ""
    for ids, *sides in reading.side_by_side(reading.files["docids"], *reading.sides):
        if (first := ids.split("\t", 1)[0]) != path:
            path, name = first, subtitle_id(first).replace("/", "_") + ".de"
        if name in recent:
            recent[name].append(tuple(sides))
            lengths[name] += 1
            if (name, lengths[name]) in places:
                windows[name, lengths[name]] = list(recent[name])
    return windows


def _from_export(reading: Reading) -> Items:
    """Read the official text export. Its lines are grouped into items by the JSON (`items`) or offsets (`groups`)."""
    files = reading.files
    text = list(map(reading.tidied, reading.side_by_side(*reading.sides)))
    context = list(map(reading.tidied, reading.side_by_side(files["source_context"], files["target_context"])))
    if not text or len(context) % len(text):
        raise UserError(
            f"{files['source_context']} has {len(context)} lines, which is no multiple of the "
            f"{len(text)} in {files['source']}; export both together"
        )
    width = len(context) // len(text)
    offsets, items = _groups(reading, len(text))
    for (start, end), item in zip(pairwise(offsets), items, strict=True):
        (source, reference), wrong = text[start], [row[1] for row in text[start + 1 : end]]
        yield _passage(item, source, reference, wrong, context[start * width : (start + 1) * width])


def _passage(item: dict[str, Any], source: str, reference: str, wrong: list[str], before: list[list[str]]) -> Passage:
    sources, references = ([row[side] for row in before if all(row)] for side in (0, 1))
    labels = _labels(item, reference, wrong[0])
    return Passage([source], [reference], sources, references, wrong, labels, origin=item.get("document id"))


def _groups(reading: Reading, lines: int) -> tuple[list[int], list[dict[str, Any]]]:
    """The line at which each item starts, followed by the total number of lines, and each item's JSON object."""
    path = reading.files.get("items") or reading.files["groups"]
    try:
        if "items" in reading.files:
            items = read_json_file(path)
            offsets = [0, *accumulate(1 + len(item["errors"]) for item in items)]
        else:
            offsets = sorted({lines, *(int(line) for line in reading.lines(path) if line.strip())})
            items = [{}] * (len(offsets) - 1)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is neither ContraPro's JSON list nor one line offset a line") from error
    if offsets[0] != 0 or offsets[-1] != lines or any(end - start < 2 for start, end in pairwise(offsets)):
        raise UserError(
            f"{path} does not cut the {lines} lines of {reading.files['target']} into groups of a reference and "
            "its wrong versions; use the file that belongs to this export"
        )
    return offsets, items


def _labels(item: dict[str, Any], reference: str, wrong: str) -> dict[str, str]:
    """The labels of ContraPro's breakdowns.

    Without the JSON only the pronoun is known: it is the word that the wrong version replaces.
    """
    right_words, wrong_words = (Counter(re.findall(r"\w+", text.lower())) for text in (reference, wrong))
    replaced = next((word for word in right_words - wrong_words if word in ("er", "sie", "es")), "other")
    labels = {"pronoun": f"{item.get('src pronoun', 'it')}:{item.get('ref pronoun', replaced)}".lower()}
    if isinstance(distance := item.get("ante distance"), int):
        labels["distance"] = str(distance) if distance <= 3 else ">3"
    if "intrasegmental" in item:
        labels["intrasegmental"] = {True: "true", False: "false"}.get(item["intrasegmental"], "unknown")
    return labels


def read(reading: Reading) -> Items:
    return _from_subtitles(reading) if "docids" in reading.files else _from_export(reading)


_EXPORT = {"source", "target", "source_context", "target_context"}
SUITE = Suite("contrapro", [_EXPORT | {"items"}, _EXPORT | {"groups"}, {"source", "target", "docids", "items"}], read)
