"""Contrastive accuracy on ContraPro's export, another published suite or your own items, with its breakdowns."""

import argparse
from collections import Counter
from pathlib import Path

from docfuse.cli import options
from docfuse.cli.printing import print_scores
from docfuse.errors import UserError
from docfuse.testsets.registry import CONTRASTIVE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "prefix", metavar="PREFIX", help="of ContraPro's PREFIX.{text,context}.{en,de}; or the file of another suite"
    )
    parser.add_argument("--format", choices=CONTRASTIVE, help="default: contrastive for a .jsonl file, else contrapro")
    grouping = parser.add_mutually_exclusive_group()
    grouping.add_argument("--items", type=Path, metavar="FILE", help="the set's JSON (default: PREFIX.json)")
    grouping.add_argument("--groups", type=Path, metavar="FILE", help="or each item's first line, counted from 0")
    options.add_system(parser)
    parser.add_argument("--languages", nargs=2, default=["en", "de"], metavar="CODE", help="default: en de")
    parser.add_argument("--mean", action="store_true", help="compare means over subwords instead of sums")
    parser.add_argument("--sample", type=options.positive, metavar="N", help="use a seeded sample of N items")
    options.add_encoding(parser)
    options.add_json(parser)


def run(given: argparse.Namespace) -> None:
    from docfuse.corpus.documents import sample
    from docfuse.metrics.contrastive import contrastive_accuracy
    from docfuse.metrics.score import Score, documents_of
    from docfuse.search.settings import NO_CONTEXT
    from docfuse.sources.records import EvaluationSource, File
    from docfuse.sources.testsets import read_passages

    items_file = given.items or Path(f"{given.prefix}.json")
    files: dict[str, File] = {"groups": given.groups} if given.groups else {"items": items_file}
    for side, language in zip(("source", "target"), given.languages, strict=True):
        files[side] = Path(f"{given.prefix}.text.{language}")
        files[f"{side}_context"] = Path(f"{given.prefix}.context.{language}")
    name = given.format or ("contrastive" if ".jsonl" in Path(given.prefix).suffixes else "contrapro")
    if name != "contrapro" and (given.items or given.groups):
        raise UserError(f"--items and --groups are for ContraPro's export, and {given.prefix} is read as {name}")
    files = files if name == "contrapro" else {"items": Path(given.prefix)}
    source = EvaluationSource.model_validate({"format": name, "files": files, "encoding": given.encoding})
    items = read_passages(source, Counter())
    items = sample(items, given.sample or len(items), seed=1)
    system = options.system(given)
    scores = system.setup.method.contrast(system, items, given.mean, NO_CONTEXT if given.no_context else None)
    signature = system.setup.method.signature(given.mean)
    if given.no_context:
        signature = signature.replace("context:reference", "context:none")
    measurement = contrastive_accuracy(scores, [item.labels for item in items], signature)
    print_scores({"contrastive-acc": Score.of(measurement, documents_of(items))}, given.json)
