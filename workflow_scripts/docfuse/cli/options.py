"""Options that several subcommands share."""

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docfuse.search.settings import BeamSettings


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def non_negative(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of at least 0")
    return float(text)


def add_models(parser: argparse.ArgumentParser, needs_tm: bool) -> None:
    parser.add_argument("--tm", metavar="MODEL", required=needs_tm, help="the translation model's folder")
    parser.add_argument("--lm", metavar="MODEL", help="the document LM's folder")
    parser.add_argument("--ilm", metavar="MODEL|no-context|zero", help="the internal LM to subtract")
    parser.add_argument("--device", default="auto", help="auto (the default), cpu, cuda or cuda:N")


def add_system(parser: argparse.ArgumentParser, needs_tm: bool) -> None:
    add_models(parser, needs_tm)
    parser.add_argument(
        "--scales",
        metavar="1,0.4,0.4|on-the-fly|FILE",
        help="the scales of TM, LM and internal LM, or tuned ones (default with an LM: on-the-fly)",
    )


def add_search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--beam", type=positive, default=12, metavar="N", help="default: 12")
    parser.add_argument("--length-exponent", type=non_negative, default=1.0, metavar="X", help="default: 1")
    parser.add_argument("--stopping", choices=["leader", "fairseq"], default="leader", help="default: leader")
    parser.add_argument(
        "--precision",
        choices=["fp32", "fastest", "int8", "bf16", "fp16"],
        default="fp32",
        help="default: fp32; fastest is int8 on a CPU and fp16 on a GPU",
    )


def beam_settings(given: argparse.Namespace) -> "BeamSettings":
    from docfuse.search.settings import BeamSettings

    return BeamSettings(**{name: getattr(given, name) for name in ("beam", "length_exponent", "stopping", "precision")})


def add_docids(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--docids", type=Path, metavar="FILE", help="each line's document id")


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="of files without a byte-order mark (default: utf-8)")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
