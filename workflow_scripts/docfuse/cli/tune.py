"""Find static scales by grid search on validation BLEU. An interrupted search goes on where it stopped."""

import argparse
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from docfuse.cli import options
from docfuse.errors import UserError


def _values(text: str) -> list[float]:
    try:
        return list(dict.fromkeys(map(options.non_negative, text.split(","))))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of numbers such as 0,0.5,1") from None


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise argparse.ArgumentTypeError(f"'{text}' is not a shard such as 2/8")
    return int(index) - 1, int(count)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_models(parser, needs_tm=True)
    parser.add_argument("--source", type=Path, required=True, metavar="FILE", help="validation documents")
    parser.add_argument("--reference", type=Path, required=True, metavar="FILE", help="their translation, line by line")
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER", help="for `translate --scales`")
    parser.add_argument("--mode", choices=["racing", "exact"], default="racing", help="default: racing")
    for role in ("tm", "lm", "ilm"):
        parser.add_argument(f"--{role}-scales", type=_values, metavar="X,Y,...", help="default: 0,0.1,...,1")
    parser.add_argument("--restricted", action="store_true", help="fix the TM's scale at 1, and tie the LMs' scales")
    parser.add_argument("--documents", type=options.positive, metavar="N", help="use a seeded sample of N documents")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="of racing's order of documents (default: 1)")
    parser.add_argument("--shard", type=_shard, metavar="I/N", help="decode only this part of the round that is due")
    options.add_search(parser)
    options.add_docids(parser)
    options.add_encoding(parser)
    options.add_order_check(parser)


def _target_language(given: argparse.Namespace) -> str:
    """The language that the user names, or else the one that the TM's model folder states."""
    from docfuse.models.manifest import read_any_manifest
    from docfuse.subwords.vocabulary import MANIFEST

    is_folder = Path(given.tm, MANIFEST).exists()
    return given.target_language or (read_any_manifest(Path(given.tm)).target_language if is_folder else "")


def run(given: argparse.Namespace) -> None:
    from docfuse.corpus.languages import bleu_tokeniser
    from docfuse.corpus.shards import Shard
    from docfuse.files import checked
    from docfuse.methods.running import Translator
    from docfuse.metrics.overlap import warn_if_unsegmented
    from docfuse.search.settings import SCALES_FILE, TENTHS, TRIALS, Grid, restricted_points
    from docfuse.sources.records import EvaluationSource, File
    from docfuse.sources.testsets import read_passages
    from docfuse.translation.loading import named_models
    from docfuse.tuning.choices import GridPlan
    from docfuse.tuning.grid import GridSearch
    from docfuse.tuning.store import store_best_trial

    output = given.output.resolve()
    if output.exists() and not (output.is_dir() and {f.name for f in output.iterdir()} <= {SCALES_FILE, TRIALS}):
        raise UserError(f"{given.output} exists, and is not a grid search's folder; name another with --output")
    for role in ("lm", "ilm"):
        if getattr(given, f"{role}_scales") and not getattr(given, role):
            raise UserError(f"--{role}-scales weights a model that is missing; name it with --{role}")
    if given.restricted and (given.tm_scales or given.ilm_scales or not given.lm):
        raise UserError("--restricted needs --lm, and takes only --lm-scales")
    has_lm, has_ilm = given.lm is not None, given.ilm is not None
    values = {"tm": given.tm_scales, "lm": given.lm_scales if has_lm else [0], "ilm": given.ilm_scales}
    grid = checked(Grid, {role: each or TENTHS for role, each in values.items()}, "the scales to try", "see --help")
    points = restricted_points(grid.lm, has_ilm) if given.restricted else grid.points(has_lm, has_ilm)
    decoding, models = options.beam_settings(given), named_models(given.tm, given.lm, given.ilm)
    language = _target_language(given)
    chosen = {"documents": given.documents, "mode": given.mode, "seed": given.seed}
    chosen["target_language"] = language if bleu_tokeniser(language) else ""
    plan = GridPlan(candidates=points, valid=given.source, decoding=decoding, **chosen)

    files: dict[str, File] = {"source": given.source, "target": given.reference}
    files |= {"docids": given.docids} if given.docids else {}
    source = EvaluationSource(format="lines", files=files, encoding=given.encoding, check_order=given.check_order)
    passages = read_passages(source, Counter())
    warn_if_unsegmented([line for passage in passages for line in passage.reference], language)
    journals = output.with_name(f"{output.name}.unfinished")
    progress = partial(print, file=sys.stderr)
    search = GridSearch(models, plan, passages, journals, given.device, progress, options.usage(given), Translator)
    search.resume()
    if given.shard:
        number = search.run_due_shard(Shard(index=given.shard[0], count=given.shard[1]))
        then = "run them all again" if number + 1 < plan.rounds else "run this without --shard"
        print(f"round {number + 1} of {plan.rounds}: this shard is done; when all are, {then}")
        return
    best, trials = store_best_trial(output, search)
    search.forget()
    with suppress(OSError):
        journals.rmdir()
    scales = ",".join(f"{value:g}" for value in best.scales.model_dump()["values"])
    print(f"scales {scales}: BLEU {best.bleu:.2f}, the best of {len(trials)} points; stored in {given.output}")
