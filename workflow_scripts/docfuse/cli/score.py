"""Score a translation, with a 95% bootstrap interval for each metric; or compare several, with paired tests."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from docfuse.cli import options
from docfuse.cli.printing import print_comparison, print_scores
from docfuse.errors import UserError, unknown
from docfuse.metrics.alignment import align
from docfuse.metrics.base import Links, Segments
from docfuse.metrics.registry import METRICS, Metric
from docfuse.metrics.score import Score

_Texts = tuple[Sequence[Sequence[str]], Sequence[Sequence[str]], dict[str, Any]]
"""The hypotheses, the references, and the other fields of `Segments`."""


def _offered() -> dict[str, Metric]:
    """The metrics that are computed from a translation, by their names on the command line."""
    return {name.replace("_", "-"): metric for name, metric in METRICS.items() if metric.function}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--metrics", default="bleu,chrf", help=f"any of {', '.join(_offered())} (default: bleu,chrf)")
    several = "give several to test each against the first"
    parser.add_argument(
        "--hypothesis", type=Path, nargs="+", action="extend", required=True, metavar="FILE", help=several
    )
    truth = parser.add_mutually_exclusive_group()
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
    options.add_order_check(parser)
    options.add_json(parser)


def run(given: argparse.Namespace) -> None:
    metrics = _chosen(given)
    systems = _segments(given)
    applicable = {name: metric for name, metric in metrics.items() if metric.has_words(systems[0].words)}
    if any(metric.is_tokenised for metric in applicable.values()):
        from docfuse.metrics.overlap import warn_if_unsegmented

        warn_if_unsegmented(systems[0].references[0], given.target_language)
    if any(metric.aligned for metric in applicable.values()):
        systems = _aligned(systems)
    scores: list[dict[str, Score | None]] = [dict.fromkeys(metrics) for _ in systems]
    for own, segments in zip(scores, systems, strict=True):
        own |= {
            name: Score.of(metric.measure(segments), segments.documents or []) for name, metric in applicable.items()
        }
    if len(scores) == 1:
        print_scores(scores[0], given.json)
    else:
        print_comparison(list(map(str, given.hypothesis)), scores, given.json)


def _chosen(given: argparse.Namespace) -> dict[str, Metric]:
    """The metrics that the user named, followed by those that are always shown with them."""
    offered, names = _offered(), [name.strip().lower().replace("_", "-") for name in given.metrics.split(",")]
    for name in names:
        if name not in offered:
            raise unknown("metric", name, offered)
        if (flag := offered[name].needs) and not getattr(given, flag):
            raise UserError(f"the metric {name} needs another file; give it with --{flag}")
        if offered[name].reads_reference and not (given.reference or given.items):
            raise UserError(f"the metric {name} needs a reference; give it with --reference")
    names += [other.replace("_", "-") for name in names for other in offered[name].shown_with]
    return {name: offered[name] for name in names}


def _segments(given: argparse.Namespace) -> list[Segments]:
    """The segments of each hypothesis. They have the same lines and documents, so that tests on them are paired."""
    from docfuse.testsets.word_lists import load_word_lists

    languages = (given.source_language, given.target_language)
    words = load_word_lists(languages, given.word_lists)
    hypotheses, references, others = _read_items(given) if given.items else _read_lines(given)
    others |= {"languages": languages, "words": words, "comet_model": given.comet_model}
    # Without references, only metrics that read none were allowed. The hypothesis then fills their place.
    return [Segments(lines, references or [lines], **others) for lines in hypotheses]


def _read_items(given: argparse.Namespace) -> _Texts:
    from docfuse.sources.records import EvaluationSource
    from docfuse.sources.testsets import read_passages
    from docfuse.testsets.passages import read_translation

    for flag in ("source", "flipped", "docids"):
        if getattr(given, flag):
            raise UserError(f"--{flag} goes with --reference; with --items, each item has its own texts")
    items = read_passages(
        EvaluationSource(format="targeted", files={"items": given.items}, encoding=given.encoding), Counter()
    )
    source, reference = zip(*(item.document[0] for item in items), strict=True)
    hypotheses = [read_translation(path, items, given.encoding) for path in given.hypothesis]
    return hypotheses, [reference], {"source": source, "documents": range(len(items)), "items": items}


def _read_lines(given: argparse.Namespace) -> _Texts:
    from docfuse.formats import number_documents
    from docfuse.formats.lines import read_identified_lines
    from docfuse.formats.plumbing.order import in_step

    optional = {role: path for role in ("source", "flipped") if (path := getattr(given, role))}
    paths = [*given.hypothesis, *optional.values(), *(given.reference or [])]
    rows = read_identified_lines(paths, given.docids, given.encoding)
    # Two hypotheses may each have left another sentence empty, so a file is compared only with a given text.
    is_checked = given.check_order and len(paths) > len(given.hypothesis)
    if not (numbered := list(number_documents(in_step(rows, paths, Counter()) if is_checked else rows))):
        raise UserError(f"{' and '.join(map(str, [*given.hypothesis, *(given.reference or [])[:1]]))} hold no text")
    texts = iter(zip(*(lines for _, lines in numbered), strict=True))
    hypotheses = [next(texts) for _ in given.hypothesis]
    others = {role: next(texts) for role in optional}
    return hypotheses, list(texts), {**others, "documents": [document for document, _ in numbered]}


def _aligned(systems: list[Segments]) -> list[Segments]:
    source = systems[0].required("source")
    sides = [
        list(zip(source, side, strict=True)) for side in (*(s.hypothesis for s in systems), systems[0].references[0])
    ]
    # The aligner samples, so equal sentences must share their links to get the same ones.
    pairs = [pair for side in sides for pair in side]
    links = dict(zip(pairs, align(pairs), strict=True))

    def links_of(lines: Sequence[str]) -> list[Links]:
        return [links[pair] for pair in zip(source, lines, strict=True)]

    return [
        replace(each, hypothesis_links=links_of(each.hypothesis), reference_links=links_of(each.references[0]))
        for each in systems
    ]
