"""Make a model folder from a fairseq checkpoint, or from a Hugging Face model so that it needs no network."""

import argparse
from pathlib import Path

from docfuse.cli import options
from docfuse.errors import UserError

_FILES = {
    "dictionary": "fairseq's dictionary of the target",
    "subwords": "the SentencePiece model",
    "source_dictionary": "if the source has its own",
    "source_subwords": "if the source has its own",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="CHECKPOINT|NAME|FOLDER")
    parser.add_argument(
        "--languages", nargs=2, required=True, metavar="CODE", help="of source and target, as in a config"
    )
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    group = parser.add_argument_group("for a fairseq checkpoint")
    for name, meaning in _FILES.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="FILE", help=meaning)
    options.add_usage(parser)


def run(given: argparse.Namespace) -> None:
    from docfuse.models.imports import FairseqModel, HuggingFaceModel
    from docfuse.workflow.steps.import_model import ImportJob

    if given.output.exists():
        raise UserError(f"{given.output} exists; name a new folder with --output")
    model: FairseqModel | HuggingFaceModel
    usage = options.usage(given)
    if not (Path(given.model).is_file() or any(getattr(given, name) for name in _FILES)):
        model = HuggingFaceModel(huggingface=given.model, **dict(usage))
    elif usage.given:
        raise UserError(f"--{min(usage.given).replace('_', '-')} is for Hugging Face models, not a fairseq checkpoint")
    elif given.dictionary and given.subwords:
        model = FairseqModel(fairseq=given.model, **{name: getattr(given, name) for name in _FILES})
    else:
        raise UserError("a fairseq checkpoint needs --dictionary and --subwords")
    ImportJob(output=given.output, model=model, languages=tuple(given.languages)).run()
