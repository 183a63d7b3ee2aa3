"""Readers of the challenge sets: ContraPro's pronouns and MT-GenEval's professions."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any

from docfuse.corpus.formats import Files, read_corpus
from docfuse.corpus.lines import read_aligned, read_lines, tidy
from docfuse.corpus.sources import Source
from docfuse.corpus.testsets import Passage
from docfuse.errors import UserError
from docfuse.files import read_json


def read_passages(source: Source, repairs: Counter[str]) -> list[Passage]:
    """Read a test set in any format: a challenge set, or parallel documents."""
    files, encoding = source.paths, source.encoding
    if source.format == "contrapro":
        passages = _contrapro(files, encoding, repairs)
    elif source.format == "mt-geneval":
        passages = _mt_geneval(files, encoding, repairs)
    else:
        passages = map(Passage.of, read_corpus(source.format, files, encoding, repairs))
    if not (selected := list(islice(passages, *source.selection))):
        raise UserError(f"{', '.join(map(str, files.values()))}: no text; check the files, `skip` and `take`")
    return selected


def _tidy_rows(paths: list[Path], encoding: str, repairs: Counter[str]) -> list[list[str]]:
    return [[tidy(side, repairs) for side in row] for row in read_aligned(paths, encoding)]


def _mt_geneval(files: Files, encoding: str, repairs: Counter[str]) -> Iterator[Passage]:
    rows = _tidy_rows([files["source"], files["target"], files["flipped"]], encoding, repairs)
    for number, (line, reference, flipped) in enumerate(rows, 1):
        if line.count("<sep>") != 1:
            raise UserError(f"{files['source']}, line {number}: expected `context <sep> sentence`")
        context, sentence = (half.strip() for half in line.split("<sep>"))
        yield Passage([sentence], [reference], [context] if context else [], wrong=[flipped])


def _contrapro(files: Files, encoding: str, repairs: Counter[str]) -> Iterator[Passage]:
    """The official text export, grouped by the JSON file (`items`) or by line offsets (`groups`)."""
    text = _tidy_rows([files["source"], files["target"]], encoding, repairs)
    context = _tidy_rows([files["source_context"], files["target_context"]], encoding, repairs)
    if not text or len(context) % len(text):
        raise UserError(
            f"{files['source_context']} has {len(context)} lines, which is no multiple of the "
            f"{len(text)} in {files['source']}; export both together"
        )
    width = len(context) // len(text)
    offsets, items = _groups(files, encoding, len(text))
    for (start, end), item in zip(pairwise(offsets), items, strict=True):
        (source, reference), wrong = text[start], [row[1] for row in text[start + 1 : end]]
        before = [row for row in context[start * width : (start + 1) * width] if all(row)]
        yield Passage(
            source=[source],
            reference=[reference],
            source_context=[row[0] for row in before],
            reference_context=[row[1] for row in before],
            wrong=wrong,
            labels=_labels(item, reference, wrong[0]),
            origin=item.get("document id"),
        )


def _groups(files: Files, encoding: str, lines: int) -> tuple[list[int], list[dict[str, Any]]]:
    """Where each item starts, closed by the number of lines, and what the JSON says of each."""
    path = files.get("items") or files["groups"]
    try:
        if "items" in files:
            items = read_json(path)
            offsets = [0, *accumulate(1 + len(item["errors"]) for item in items)]
        else:
            offsets = sorted({lines, *(int(line) for line in read_lines(path, encoding) if line.strip())})
            items = [{}] * (len(offsets) - 1)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is neither ContraPro's JSON list nor one line offset a line") from error
    if offsets[0] != 0 or offsets[-1] != lines or any(end - start < 2 for start, end in pairwise(offsets)):
        raise UserError(
            f"{path} does not cut the {lines} lines of {files['target']} into groups of a reference and "
            "its wrong versions; use the file that belongs to this export"
        )
    return offsets, items


def _labels(item: dict[str, Any], reference: str, wrong: str) -> dict[str, str]:
    """ContraPro's breakdowns. The export alone shows only the pronoun: the word that was replaced."""
    right_words, wrong_words = (Counter(re.findall(r"\w+", text.lower())) for text in (reference, wrong))
    replaced = next((word for word in right_words - wrong_words if word in ("er", "sie", "es")), "other")
    labels = {"pronoun": f"{item.get('src pronoun', 'it')}:{item.get('ref pronoun', replaced)}".lower()}
    if isinstance(distance := item.get("ante distance"), int):
        labels["distance"] = str(distance) if distance <= 3 else ">3"
    if "intrasegmental" in item:
        labels["intrasegmental"] = {True: "true", False: "false"}.get(item["intrasegmental"], "unknown")
    return labels
