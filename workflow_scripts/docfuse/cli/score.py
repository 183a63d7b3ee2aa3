"""Score a translation, with a 95% bootstrap interval for each metric."""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docfuse.cli import options
from docfuse.errors import UserError, unknown

if TYPE_CHECKING:
    from docfuse.metrics.base import Segments
    from docfuse.metrics.score import Score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--metrics",
        default="bleu,chrf",
        help="from bleu, chrf, comet, pronoun-f1, pronoun-acc, formality-f1, gender-acc, targeted-acc, apt, auto-prf, "
        "act, rc, lc, consistency, document-bleu, comet-context (default: bleu,chrf)",
    )
    parser.add_argument("--hypothesis", type=Path, required=True, metavar="FILE")
    truth = parser.add_mutually_exclusive_group(required=True)
    truth.add_argument("--reference", type=Path, action="append", metavar="FILE", help="repeat it for several")
    truth.add_argument("--items", type=Path, metavar="FILE", help="or a targeted set, with a hypothesis for each item")
    parser.add_argument("--source", type=Path, metavar="FILE", help="for COMET and the pronoun metrics")
    parser.add_argument("--flipped", type=Path, metavar="FILE", help="for gender-acc: the other gender's references")
    parser.add_argument("--source-language", default="en", metavar="CODE", help="default: en")
    parser.add_argument("--target-language", default="de", metavar="CODE", help="default: de")
    parser.add_argument("--comet-model", metavar="NAME|FILE", help="default: Unbabel/wmt22-comet-da")
    options.add_word_lists(parser)
    options.add_docids(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(given: argparse.Namespace) -> None:
    from docfuse.metrics.comet import DEFAULT_MODEL, comet
    from docfuse.metrics.registry import METRICS
    from docfuse.metrics.score import Score

    known = {name.replace("_", "-"): metric for name, metric in METRICS.items() if metric.function}
    names = [name.strip().lower().replace("_", "-") for name in given.metrics.split(",")]
    if "gender-acc" in names:
        names.append("bleu")  # garbage scores well on it
    for name in names:
        if name not in known:
            raise unknown("metric", name, known)
    if "targeted-acc" in names and not given.items:
        raise UserError("targeted-acc needs the set itself; give it with --items")

    segments = _segments(given)
    applicable = [name for name in names if known[name].has_words(segments.words)]
    if any(known[name].aligned for name in applicable):
        segments = _aligned(segments)
    scores: dict[str, Score | None] = dict.fromkeys(names)
    for name in applicable:
        if known[name].kind == "comet":
            measured = comet(segments, given.comet_model or DEFAULT_MODEL, context=name == "comet-context")
        else:
            measured = known[name].measure(segments)
        scores[name] = Score.of(measured, segments.documents or [])
    print_scores(scores, given.json)


def _segments(given: argparse.Namespace) -> "Segments":
    from docfuse.formats import number_documents
    from docfuse.formats.lines import read_identified_lines
    from docfuse.metrics.base import Segments
    from docfuse.sources.records import EvaluationSource
    from docfuse.sources.testsets import read_passages
    from docfuse.testsets.passages import read_translation
    from docfuse.testsets.word_lists import load_word_lists

    languages = (given.source_language, given.target_language)
    common: dict[str, Any] = {"languages": languages, "words": load_word_lists(languages, given.word_lists)}
    if given.items:
        items = read_passages(EvaluationSource(format="targeted", files={"items": given.items}), Counter())
        source, reference = zip(*(item.document[0] for item in items), strict=True)
        lines = read_translation(given.hypothesis, items)
        return Segments(lines, [reference], source, documents=range(len(items)), items=items, **common)
    optional = {role: path for role in ("source", "flipped") if (path := getattr(given, role))}
    paths = [given.hypothesis, *optional.values(), *given.reference]
    rows = list(number_documents(read_identified_lines(paths, given.docids, given.encoding)))
    if not rows:
        raise UserError(f"{given.hypothesis} and {given.reference[0]} hold no text")
    hypothesis, *others = zip(*(lines for _, lines in rows), strict=True)
    common |= {**dict(zip(optional, others, strict=False)), "documents": [document for document, _ in rows]}
    return Segments(hypothesis, others[len(optional) :], **common)


def _aligned(segments: "Segments") -> "Segments":
    from docfuse.metrics.alignment import align

    both = [
        list(zip(segments.required("source"), side, strict=True))
        for side in (segments.hypothesis, segments.references[0])
    ]
    links = dict(zip(both[0] + both[1], align(both[0] + both[1]), strict=True))
    hypothesis, reference = ([links[pair] for pair in pairs] for pairs in both)
    return replace(segments, hypothesis_links=hypothesis, reference_links=reference)


def print_scores(scores: "dict[str, Score | None]", as_json: bool) -> None:
    """None stands for a metric that is not applicable."""
    shown: dict[str, dict[str, Any]] = {
        name: s.summary() if s else {"score": None, "note": "not applicable"} for name, s in scores.items()
    }
    if as_json:
        print(json.dumps(shown, indent=2, ensure_ascii=False))
        return
    for name, entry in shown.items():
        if entry["score"] is None:
            print(f"{name}\t{entry['note']}")
            continue
        print(f"{name}\t{entry['score']:.2f}\t[{entry['low']:.2f}, {entry['high']:.2f}]\t{entry['signature']}")
        for kind, groups in entry.get("breakdowns", {}).items():
            for label, group in groups.items():
                print(f"  {kind} {label}\t{group['score']:.2f}\t{group['items']} items")
        for key, value in entry.items():
            if key not in ("score", "low", "high") and isinstance(value, int | float):
                print(f"  {key.replace('_', ' ')}\t{value:g}")
