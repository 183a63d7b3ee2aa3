"""Score a translation, with a 95% bootstrap interval for each metric."""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from docfuse.cli import options
from docfuse.errors import UserError, unknown
from docfuse.metrics.alignment import align
from docfuse.metrics.base import Segments
from docfuse.metrics.registry import METRICS, Metric
from docfuse.metrics.score import Score

_NOT_APPLICABLE: dict[str, Any] = {"score": None, "note": "not applicable"}


def _offered() -> dict[str, Metric]:
    """The metrics that are computed from a translation, by their names on the command line."""
    return {name.replace("_", "-"): metric for name, metric in METRICS.items() if metric.function}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--metrics", default="bleu,chrf", help=f"any of {', '.join(_offered())} (default: bleu,chrf)")
    parser.add_argument("--hypothesis", type=Path, required=True, metavar="FILE")
    truth = parser.add_mutually_exclusive_group(required=True)
    truth.add_argument("--reference", type=Path, action="append", metavar="FILE", help="repeat for more references")
    truth.add_argument("--items", type=Path, metavar="FILE", help="a targeted set, in place of --reference")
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
    metrics = _chosen(given)
    segments = _segments(given)
    applicable = {name: metric for name, metric in metrics.items() if metric.has_words(segments.words)}
    if any(metric.aligned for metric in applicable.values()):
        segments = _aligned(segments)
    scores = {name: Score.of(metric.measure(segments), segments.documents or []) for name, metric in applicable.items()}
    print_scores({name: scores.get(name) for name in metrics}, given.json)


def _chosen(given: argparse.Namespace) -> dict[str, Metric]:
    """The metrics that the user named, followed by those that are always shown with them."""
    offered, names = _offered(), [name.strip().lower().replace("_", "-") for name in given.metrics.split(",")]
    for name in names:
        if name not in offered:
            raise unknown("metric", name, offered)
        if (flag := offered[name].needs) and not getattr(given, flag):
            raise UserError(f"the metric {name} needs another file; give it with --{flag}")
    names += [other.replace("_", "-") for name in names for other in offered[name].shown_with]
    return {name: offered[name] for name in names}


def _segments(given: argparse.Namespace) -> Segments:
    from docfuse.formats import number_documents
    from docfuse.formats.lines import read_identified_lines
    from docfuse.sources.records import EvaluationSource
    from docfuse.sources.testsets import read_passages
    from docfuse.testsets.passages import read_translation
    from docfuse.testsets.word_lists import load_word_lists

    languages = (given.source_language, given.target_language)
    words = load_word_lists(languages, given.word_lists)
    common: dict[str, Any] = {"languages": languages, "words": words, "comet_model": given.comet_model}
    if given.items:
        items = read_passages(EvaluationSource(format="targeted", files={"items": given.items}), Counter())
        source, reference = zip(*(item.document[0] for item in items), strict=True)
        lines = read_translation(given.hypothesis, items)
        return Segments(lines, [reference], source, documents=range(len(items)), items=items, **common)
    optional = {role: path for role in ("source", "flipped") if (path := getattr(given, role))}
    paths = [given.hypothesis, *optional.values(), *given.reference]
    numbered = list(number_documents(read_identified_lines(paths, given.docids, given.encoding)))
    if not numbered:
        raise UserError(f"{given.hypothesis} and {given.reference[0]} hold no text")
    hypothesis, *others = zip(*(lines for _, lines in numbered), strict=True)
    common |= {**dict(zip(optional, others, strict=False)), "documents": [document for document, _ in numbered]}
    return Segments(hypothesis, others[len(optional) :], **common)


def _aligned(segments: Segments) -> Segments:
    source = segments.required("source")
    both = [list(zip(source, side, strict=True)) for side in (segments.hypothesis, segments.references[0])]
    # The aligner samples, so a hypothesis that equals its reference must share its links to get the same ones.
    links = dict(zip(both[0] + both[1], align(both[0] + both[1]), strict=True))
    hypothesis, reference = ([links[pair] for pair in pairs] for pairs in both)
    return replace(segments, hypothesis_links=hypothesis, reference_links=reference)


def print_scores(scores: dict[str, Score | None], as_json: bool) -> None:
    """Print each metric's score. A score of None means that the metric does not apply to the language pair."""
    shown = {name: score.summary() if score else _NOT_APPLICABLE for name, score in scores.items()}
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
