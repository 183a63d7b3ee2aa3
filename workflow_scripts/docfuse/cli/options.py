"""Options that several subcommands share."""

import argparse
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import yaml

from docfuse.cli.parser import search_setting
from docfuse.errors import UserError
from docfuse.methods import METHODS
from docfuse.methods.steering import Formality
from docfuse.translation.presets import PRESETS, load_preset, preset_pair

if TYPE_CHECKING:
    from docfuse.methods.running import LoadedSystem
    from docfuse.models.manifest import Usage
    from docfuse.search.settings import BeamSettings
    from docfuse.sources.records import Source
    from docfuse.translation.pipeline import Pipeline


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def count(text: str) -> int:
    return 0 if text == "0" else positive(text)


def non_negative(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of at least 0")
    return float(text)


def add_models(parser: argparse.ArgumentParser, needs_tm: bool) -> None:
    parser.add_argument(
        "--tm", metavar="MODEL", required=needs_tm, help="a model folder, or a Hugging Face name or folder"
    )
    parser.add_argument("--lm", metavar="MODEL", help="the document LM, in the same way; or `cache`")
    parser.add_argument("--ilm", metavar="MODEL|no-context|zero", help="the internal LM to subtract")
    parser.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or cuda:N")
    add_usage(parser)


def add_usage(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for Hugging Face models")
    group.add_argument("--source-language", metavar="CODE", help="the model's own code, such as en or eng_Latn")
    group.add_argument("--target-language", metavar="CODE")
    group.add_argument("--prefix", metavar="TEXT", help="before each source sentence; T5's is inferred")
    group.add_argument("--context-tokens", type=positive, metavar="N", help="that the LM reads (default: 200)")
    group = parser.add_argument_group("for a Hugging Face LM of another vocabulary than the TM's")
    group.add_argument("--running-text", action=argparse.BooleanOptionalAction, help="join sentences by spaces")
    group.add_argument("--neutral-context", metavar="SENTENCE", help="what the LM reads in place of no context")


def usage(given: argparse.Namespace) -> "Usage":
    from docfuse.files import checked
    from docfuse.models.manifest import Usage

    fields = {name: value for name in Usage.model_fields if (value := getattr(given, name)) is not None}
    return checked(Usage, fields, "the command line", "see --help")


def add_system(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", metavar="|".join(PRESETS), help="download and use models that make context help")
    parser.add_argument("--no-context", action="store_true", help="use the TM alone, and give it no context")
    add_models(parser, needs_tm=False)
    parser.add_argument(
        "--scales",
        metavar="1,0.4,0.4|on-the-fly|FILE",
        help="the scales of TM, LM and internal LM, or tuned ones "
        "(default with an LM: on-the-fly, or across vocabularies 1,0.3,0.3)",
    )
    parser.add_argument(
        "--method",
        metavar="NAME|{kind: NAME, ...}",
        help=f"one of {', '.join(METHODS)}, or its settings as in a config (default: fusion with scales, else plain)",
    )
    parser.add_argument("--weights", type=Path, metavar="FOLDER", help="the method's own weights, as tuning left them")


def system(given: argparse.Namespace) -> "LoadedSystem":
    """The system that the options of `add_system` describe."""
    from docfuse.translation.loading import load_system

    try:
        method = given.method and yaml.safe_load(given.method)
    except yaml.YAMLError:
        method = False
    if not isinstance(method, str | dict | None):
        raise UserError("--method takes a name, or settings such as '{kind: doc-repair, model: FOLDER}'")
    parts = {name: getattr(given, name) for name in ("lm", "ilm", "scales", "weights")}
    parts["method"] = method
    common: dict[str, Any] = {n: getattr(given, n, None) for n in ("formality", "glossary", "approved", "device")}
    if given.preset:
        return load_preset(given.preset, given.tm, not given.no_context, usage=usage(given), **common, **parts)
    return load_system(given.tm, usage=usage(given), **common, **{} if given.no_context else parts)


def add_search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--beam", type=search_setting("beam"), metavar="N", help="default: 12, or the preset's")
    parser.add_argument(
        "--length-exponent", type=search_setting("length_exponent"), default=1.0, metavar="X", help="default: 1"
    )
    parser.add_argument("--stopping", choices=["leader", "fairseq"], default="leader", help="default: leader")
    parser.add_argument("--rerank", action="store_true", help="use the method nbest in place of fusion")
    group = parser.add_argument_group("context, by default as the models were trained")
    group.add_argument("--source-context", type=count, metavar="N", help="the most earlier source sentences")
    group.add_argument("--target-context", type=count, metavar="N", help="the most earlier target sentences")
    group.add_argument("--strategy", choices=["last-sentence", "own-output", "full-segment"])
    parser.add_argument(
        "--precision",
        choices=["fp32", "fastest", "int8", "bf16", "fp16"],
        help="default: fp32, or the preset's; fastest is int8 on a CPU and fp16 on a GPU",
    )


def beam_settings(given: argparse.Namespace, usual: Mapping[str, Any] | None = None) -> "BeamSettings":
    """`usual` holds a preset's settings, which the user's options override."""
    from docfuse.search.settings import NO_CONTEXT, BeamSettings, Context

    names = ("beam", "length_exponent", "stopping", "precision", "rerank")
    settings = {**(usual or {}), **{name: value for name in names if (value := getattr(given, name)) is not None}}
    context = Context(source=given.source_context, target=given.target_context, strategy=given.strategy)
    return BeamSettings(**settings, context=NO_CONTEXT if getattr(given, "no_context", False) else context)


def add_translating(parser: argparse.ArgumentParser) -> None:
    """The options that decide how text is translated, wherever it comes from."""
    add_system(parser)
    add_search(parser)
    group = parser.add_argument_group("the form of address, terms and approved translations")
    group.add_argument("--formality", choices=get_args(Formality), help="default: any, or with a preset consistent")
    group.add_argument("--glossary", type=Path, metavar="FILE", help="a table of terms and their translations")
    group.add_argument(
        "--approved", type=Path, metavar="FILE", help="TMX or a table of translations to use as they are"
    )
    parser.add_argument("--batch-size", type=positive, metavar="N", help="sentences searched at once")
    parser.add_argument(
        "--split-sentences", action=argparse.BooleanOptionalAction, default=True, help="default: split them"
    )


def languages(given: argparse.Namespace) -> tuple[str, str]:
    """The pair that the options of `add_translating` translate."""
    from docfuse.translation.languages import pair_of

    if not (given.tm or given.preset):
        raise UserError("name a translation model with --tm, or give --preset en-de")
    return pair_of(given.tm and Path(given.tm), usage(given), preset_pair(given.preset) if given.preset else None)


def pipeline(given: argparse.Namespace, loaded: "LoadedSystem", **settings: Any) -> "Pipeline":
    """The pipeline that the options of `add_translating` describe. `settings` are further arguments of `Pipeline`."""
    from docfuse.translation.pipeline import Pipeline

    if loaded.setup.method.drafts_first and (given.rerank or given.strategy):
        raise UserError(f"the method {loaded.setup.method.kind} takes neither --rerank nor --strategy")
    search = beam_settings(given, loaded.search)
    return Pipeline(loaded, search, given.batch_size, splits=given.split_sentences, **settings)


def add_docids(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--docids", type=Path, metavar="FILE", help="each line's document id")


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of files without a byte-order mark (default: utf-8)")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_word_lists(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--word-lists", type=Path, metavar="FILE", help="in place of the language pair's own")


def add_splitting(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split-sentences", action="store_true", help="for text with a paragraph on a line")


def _columns(text: str) -> dict[str, str | int]:
    pairs = [part.partition("=")[::2] for part in text.split(",")]
    if not all(role in ("document", "source", "target") and name not in ("", "0") for role, name in pairs):
        raise argparse.ArgumentTypeError(f"'{text}' is not like document=page,source=English,target=3")
    return {role: int(name) if name.isdecimal() else name for role, name in pairs}


def _separator(text: str) -> str:
    if len(text := "\t" if text in ("tab", "\\t") else text) != 1:
        raise argparse.ArgumentTypeError("give one character, or `tab`")
    return text


def add_order_check(parser: argparse.ArgumentParser) -> None:
    meaning = "accept blank lines in different places, and a document whose rows lie apart"
    parser.add_argument("--no-order-check", dest="check_order", action="store_false", help=meaning)


def add_reading(parser: argparse.ArgumentParser) -> None:
    add_encoding(parser)
    add_order_check(parser)
    add_splitting(parser)
    group = parser.add_argument_group("for tables, where it cannot be inferred")
    group.add_argument("--columns", type=_columns, default={}, metavar="ROLE=NAME,...", help="by name or number")
    group.add_argument("--separator", type=_separator, metavar="CHARACTER")
    group.add_argument("--quoting", choices=["yes", "no"], help="whether quotes around a field are CSV's")
    group.add_argument("--header", choices=["yes", "no"], help="whether the first row names the columns")


def source(
    given: argparse.Namespace,
    paths: Sequence[Path],
    format_name: str | None = None,
    docids: Path | None = None,
    members: Sequence[str] = (),
    is_mono: bool = False,
) -> "Source":
    """Build a source from one or two files on the command line and the options that `add_reading` defines."""
    from docfuse.formats.registry import DEFAULT, format_of_two
    from docfuse.sources.records import FILE_ROLES, Source, corpus_format, describe_files, roles_of

    name = format_name or corpus_format(Path(members[0]) if members else paths[0])
    name = format_of_two(name, paths[0]) if len(paths) == 2 and not format_name else name
    for candidate in [name] if format_name else [name, DEFAULT]:
        roles = ["target"] if is_mono and {"target"} in FILE_ROLES[candidate] else roles_of(candidate, len(paths))
        files = dict(zip(roles, paths, strict=False)) | ({"docids": docids} if docids else {})
        if set(files) in FILE_ROLES[candidate] and len(members) <= len(files) and len(paths) <= 2:
            keys = ("encoding", "split_sentences", "columns", "separator", "quoting", "header", "check_order")
            settings = {key: getattr(given, key) for key in keys} | {"members": dict(zip(files, members, strict=False))}
            return Source.model_validate({"format": candidate, "files": files, **settings})
    raise UserError(f"the {name} format takes the files {describe_files(name)}, and at most one pattern for each")
