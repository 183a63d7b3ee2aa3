"""A trial of fairseq, in its own environment, on the weights of our model folders."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from fairseq import options, tasks
from fairseq.data.data_utils import collate_tokens
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.sequence_generator import SequenceGenerator
from safetensors.torch import load_file

from benchmarks.decoder.peers import translating
from benchmarks.decoder.trial import SCALES, Documents, Trial, serve
from docfuse.models.fairseq.weights import fairseq_names
from docfuse.models.manifest import WEIGHTS, read_manifest
from docfuse.training.arguments import Hardware, TrainingSetup, fairseq_arguments
from docfuse.training.binary import write_dictionaries
from docfuse.training.recipes import Recipe


def rebuild(folder: Path, device: str) -> Any:
    manifest = read_manifest(folder)
    architecture = manifest.architecture
    sizes = architecture.model_dump(include=set(Recipe.model_fields) - {"tied"})
    recipe = Recipe(layers=architecture.decoder_layers, **sizes)
    assert recipe.architecture(manifest.translates) == architecture
    with tempfile.TemporaryDirectory() as name:
        write_dictionaries(data := Path(name), len(manifest.vocabulary.pieces))
        arguments = fairseq_arguments(TrainingSetup([data], data, recipe, manifest.translates, seed=1), Hardware())
        config = convert_namespace_to_omegaconf(options.parse_args_and_arch(options.get_training_parser(), arguments))
        model = tasks.setup_task(config.task).build_model(config.model)
    ours, theirs = load_file(folder / WEIGHTS), model.state_dict()
    for name, parts in fairseq_names(architecture).items():
        for part, values in zip(parts, ours[name].chunk(len(parts)), strict=True):
            theirs[part].copy_(values)
    return model.eval().to(device)


def load(trial: Trial) -> Callable[[Documents], list[str]]:
    tm = rebuild(trial.models / "tm", trial.device)
    lm = rebuild(trial.models / "lm", trial.device) if trial.fusion == "one LM" else None
    symbols = tm.decoder.dictionary

    def search(sources: list[tuple[int, ...]], least: int, most: int) -> list[list[int]]:
        limits = {"min_len": least, "max_len_b": most}
        generator = SequenceGenerator([tm], symbols, trial.beam, lm_model=lm, lm_weight=SCALES[1], **limits)
        rows = [torch.tensor([*source, symbols.eos()]) for source in sources]
        inputs = {
            "src_tokens": collate_tokens(rows, symbols.pad(), left_pad=True).to(trial.device),
            "src_lengths": torch.tensor(list(map(len, rows)), device=trial.device),
        }
        return [found[0]["tokens"].tolist() for found in generator.generate([tm], {"net_input": inputs})]

    return translating(trial, search)


if __name__ == "__main__":
    serve(load)
