"""Score a translation, with a 95% bootstrap interval for each metric."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docfuse.cli import options
from docfuse.errors import UserError, unknown

if TYPE_CHECKING:
    from docfuse.metrics.score import Score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--metrics",
        default="bleu,chrf",
        help="from bleu, chrf, comet, pronoun-f1, pronoun-acc, formality-f1, gender-acc (default: bleu,chrf)",
    )
    parser.add_argument("--hypothesis", type=Path, required=True, metavar="FILE")
    parser.add_argument(
        "--reference", type=Path, required=True, action="append", metavar="FILE", help="repeat it for several"
    )
    parser.add_argument("--source", type=Path, metavar="FILE", help="for COMET and the pronoun metrics")
    parser.add_argument("--flipped", type=Path, metavar="FILE", help="for gender-acc: the other gender's references")
    parser.add_argument("--source-language", default="en", metavar="CODE", help="default: en")
    parser.add_argument("--target-language", default="de", metavar="CODE", help="default: de")
    parser.add_argument("--comet-model", metavar="NAME|FILE", help="default: Unbabel/wmt22-comet-da")
    options.add_docids(parser)
    options.add_encoding(parser)
    options.add_json(parser)


def run(given: argparse.Namespace) -> None:
    from docfuse.corpus.formats import number_documents
    from docfuse.corpus.formats.plain import read_identified_lines
    from docfuse.metrics.base import Segments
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

    optional = {role: path for role in ("source", "flipped") if (path := getattr(given, role))}
    paths = [given.hypothesis, *optional.values(), *given.reference]
    rows = list(number_documents(read_identified_lines(paths, given.docids, given.encoding)))
    if not rows:
        raise UserError(f"{given.hypothesis} and {given.reference[0]} hold no text")
    hypothesis, *others = zip(*(lines for _, lines in rows), strict=True)
    segments = Segments(hypothesis, others[len(optional) :], **dict(zip(optional, others, strict=False)))

    scores: dict[str, Score | None] = dict.fromkeys(names)
    for name in scores:
        if known[name].applies_to(given.source_language, given.target_language):
            is_comet = known[name].kind == "comet"
            measured = (
                comet(segments, given.comet_model or DEFAULT_MODEL) if is_comet else known[name].measure(segments)
            )
            scores[name] = Score.of(measured, [document for document, _ in rows])
    print_scores(scores, given.json)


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
